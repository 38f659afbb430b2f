def test_orders_that_wait_for_their_bars_are_explained_and_counted(generated_home, swarm, set_clock):
    set_clock("2025-01-02 10:00")
    assert "later `swarm run`" not in swarm("status")

    swarm("order", "buy", "SYNAA", 5, "--execute")

    assert "later `swarm run`" in swarm("status")
    assert "For the account as it stands" in swarm("run")
