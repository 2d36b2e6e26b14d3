"""What a decorated function becomes.

Numba optimises every function and makes machine code of it, and then again inside each caller, all
the way up. Here only a kernel that Python calls goes that far, with all its callees as one module.
"""

import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core import compiler, typed_passes, types, untyped_passes
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher

from werewolf_solver._collector import uncollected
from werewolf_solver.engine.jit.caching import Cache
from werewolf_solver.engine.jit.linking import Part, Whole
from werewolf_solver.engine.jit.lowering import LoweringPass

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IDLE_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
)
"""They serve `with`, `isinstance` and expressions on whole arrays, which kernels do without."""


@cache
def _remembering(typing: Any) -> Any:
    """This typing context, but it works out each use of an operator once, not in every round."""
    remembered = cache(lambda function, *kinds: typing.resolve_function_type(function, kinds, {}))

    def resolve(function: Any, kinds: Any, named: Any) -> Any:
        if named or isinstance(function, types.Type | str):
            return typing.resolve_function_type(function, kinds, named)
        return remembered(function, *kinds)

    quick = copy.copy(typing)
    quick.resolve_function_type = resolve
    return quick


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    """Numba's compiler, up to LLVM's code. The `Part` stands in for the executable."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = Part(state.targetctx.codegen(), state.func_id.func_qualname)
        state.targetctx = state.targetctx.subtarget(get_executable=lambda part, *_: part)
        state.typingctx = _remembering(state.typingctx)
        [pipeline] = super().define_pipelines()
        idle = list(_IDLE_PASSES)
        if not any(map(inspect.iscode, state.func_id.code.co_consts)):
            idle.append(untyped_passes.InlineClosureLikes)
        pipeline.passes = [
            (LoweringPass if step is typed_passes.NativeLowering else step, words)
            for step, words in pipeline.passes
            if step not in idle
        ]
        pipeline.finalize()
        return [pipeline]


class Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, {}, _OPTIONS | options | {"no_cpython_wrapper": True}, _Compiler)

    def __call__(self, *_: Any) -> None:
        raise TypeError(f"only a kernel can call {self.__name__}")

    def get_call_template(self, kinds: Any, named: Any) -> Any:
        """Left to itself, Numba compiles a kernel afresh for each constant that a caller passes."""
        return super().get_call_template([*map(types.unliteral, kinds)], named)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


class Entry(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it. Other kernels see its `Callee`."""

    def __init__(self, function: Callable[..., Any], unroll: bool = False, **options: Any) -> None:
        super().__init__(function, {}, _OPTIONS | options)
        self._unroll = unroll
        self._callee = Callee(function, **options)
        self._compiler.compile = self._link
        with suppress(RuntimeError):  # Numba found no folder that it can write its cache to.
            self._cache = Cache(function)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_

    @uncollected()
    def _link(self, kinds: tuple[Any, ...], _returned: Any) -> Any:
        self._callee.compile(kinds)
        part = self._callee.overloads[tuple(kinds)]
        # The wrapper's constants stay apart from the callee's, of which callers cache a copy.
        function = copy.copy(part.fndesc)
        function.env_name += ".wrapper"
        environment = Environment.from_fndesc(function)
        context = self.targetctx.subtarget(
            enable_nrt=part.target_context.enable_nrt, fndesc=function, environment=environment
        )
        whole = Whole(part.library, self._unroll)
        with context.push_code_library(whole):
            context.create_cpython_wrapper(
                whole, function, environment, part.call_helper, release_gil=True
            )
        entry = context.get_executable(whole, function, environment)
        result = part._replace(library=whole, entry_point=entry, type_annotation="", metadata={})
        result = result._replace(fndesc=function, environment=environment)
        for used in result._find_referenced_environments():
            whole.codegen.set_env(used.env_name, used)
        return result
