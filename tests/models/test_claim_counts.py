"""The count that stands in for a list of claims is never too small."""

from mansion_decks import deck
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.game import Mansion
from werewolf_solver.verify.mansion.opening import one_deal


def test_liars_who_claim_in_pairs_are_counted_in_every_pairing():
    config = deck("VVVVVPPWWWW")
    game = Mansion(config)
    position, _ = one_deal(game)
    for profile in claim_profiles(config):
        assert 0 < len(game.claims(position, profile)) <= game.most_claims(position, profile)
