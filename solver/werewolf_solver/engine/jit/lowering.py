"""Numba's translation to LLVM's code, without its detours through memory.

Numba copies an array's header to the stack to read one element, and a whole tuple of arrays to read
one field. LLVM removes all that, but writing and removing it is a third of the time to compile.
"""

from collections import Counter
from typing import Any

from llvmlite.ir import InsertValue, IRBuilder
from numba.core import cgutils, ir, lowering, typed_passes, types
from numba.core.compiler_machinery import register_pass
from numba.np.arrayobj import load_item, store_item


class _Builder(IRBuilder):  # type: ignore[misc]
    def extract_value(self, whole: Any, index: Any, name: str = "") -> Any:
        """A field of a structure that this function put together needs no instruction."""
        step = whole
        while isinstance(index, int) and isinstance(step, InsertValue) and len(step.indices) == 1:
            if step.indices[0] == index:
                return step.value
            step = step.aggregate
        return super().extract_value(whole, index, name)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        self.context.refresh()
        self.context.refresh = lambda: None  # Numba would repeat it at each lookup that misses.
        if not self.context.enable_nrt:
            # What is set once, before any branch, needs no place on the stack.
            targets = {
                label: [line.target.name for line in block.find_insts(ir.Assign)]
                for label, block in self.blocks.items()
            }
            times = Counter(name for names in targets.values() for name in names)
            self._singly_assigned_vars |= {n for n in targets[self.firstblk] if times[n] == 1}

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.builder.__class__ = _Builder

    def delvar(self, name: str) -> None:
        if self.context.enable_nrt:
            super().delvar(name)

    def lower_getitem(self, wanted: Any, line: Any, array: Any, index: Any, signature: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_getitem(wanted, line, array, index, signature)
        kind = self.typeof(array.name)
        value = load_item(self.context, self.builder, kind, self._address(array, index))
        return self.context.cast(self.builder, value, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        value = self._cast_var(value, kind.dtype)
        return store_item(self.context, self.builder, kind, value, self._address(array, index))

    def _axes(self, index: Any) -> list[Any]:
        kind = self.typeof(index.name)
        return list(kind) if isinstance(kind, types.BaseTuple) else [kind]

    def _is_element(self, array: Any, index: Any) -> bool:
        kind, axes = self.typeof(array.name), self._axes(index)
        return (
            type(kind) is types.Array
            and isinstance(kind.dtype, types.Number | types.Boolean)
            and len(axes) == kind.ndim
            and all(isinstance(axis, types.Integer) for axis in axes)
            and not self.context.enable_boundscheck
        )

    def _address(self, array: Any, index: Any) -> Any:
        builder, kind, header = self.builder, self.typeof(array.name), self.loadvar(array.name)
        field = self.context.data_model_manager[kind].get_field_position
        data = builder.extract_value(header, field("data"))
        shape, strides = (
            cgutils.unpack_tuple(builder, builder.extract_value(header, field(name)))
            for name in ("shape", "strides")
        )
        given = [self.loadvar(index.name)]
        if isinstance(self.typeof(index.name), types.BaseTuple):
            given = cgutils.unpack_tuple(builder, given[0])
        places = []
        for axis, place, size in zip(self._axes(index), given, shape, strict=True):
            place = self.context.cast(builder, place, axis, types.intp)
            if axis.signed:
                from_end = cgutils.is_neg_int(builder, place)
                place = builder.select(from_end, builder.add(place, size), place)
            places.append(place)
        return cgutils.get_item_pointer2(
            self.context, builder, data, shape, strides, kind.layout, places
        )


class LoweringPass(typed_passes.NativeLowering):  # type: ignore[misc]
    """Takes the place of Numba's own."""

    _name = "direct_lowering"
    lowering_class = _Lower


register_pass(mutates_CFG=True, analysis_only=False)(LoweringPass)
