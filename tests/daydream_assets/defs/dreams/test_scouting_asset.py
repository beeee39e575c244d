from tests.daydreamd.core.pairing.conftest import Provider


def test_only_scouting_and_later_assets_call_a_model(dagster, server):
    provider = Provider(server)
    previewed = dagster.launch("notes", "pairs", night={"pairing": "scout"}).made["pairs"]
    assert (previewed["notes_to_send"], previewed["pairs"], server.requests) == (12, 3, [])
    scouted = dagster.launch("scouting").made["scouting"]
    assert [row.data["pairing"] for row in scouted["chosen_pairs"].records] == ["scout"] * 3
    assert (scouted["new_gists"], scouted["cost_usd"], provider.prompts["generator"]) == (12, 0.02, [])
    made = dagster.launch().made
    assert (made["connections"]["survivor"], made["connections"]["cost_usd"]) == (3, 0.08)
    assert [len(provider.prompts[role]) for role in ("gists", "scout")] == [1, 1]
