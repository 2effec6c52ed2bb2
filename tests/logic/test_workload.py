from constrictor.server.replication.sight_lines import RAYS_PER_PAIR
from constrictor.server.workload import SHED_RAY_BUDGET, Workload
from constrictor.testing.box_world import flat_layout
from support.memory_game import MemoryGame


def test_an_overloaded_server_sheds_rays_says_so_and_recovers():
    game, workload, story = MemoryGame(bots=2, min_players=0), Workload(), []
    game.run(0.3)
    for second, busy_us in enumerate([5_000, 20_000, 12_000] + [5_000] * 6):
        notice = [workload.note_tick(game.host, busy_us) for _ in range(60)][-1]
        story.append((second, notice and notice.split()[0], game.host.replicator.sight.ray_budget))
    assert [(second, notice) for second, notice, _ in story if notice] == [
        (1, "Overloaded:"),
        (7, "Recovered"),
    ]
    assert [budget for *_, budget in story] == [900] * 2 + [225] * 6 + [900]
    assert workload.status(game.host) == "Status: match 1, 0 clients, 2 alive, 5.0 ms a tick"


def test_a_budget_that_falls_in_mid_match_holds_at_once():
    posts = [((x, 0, z), (x + 2, 3, z + 2)) for x in range(-40, 40, 7) for z in range(-40, 40, 7)]
    game = MemoryGame(
        mode="deathmatch",
        boxes=posts,
        layout=flat_layout(45),
        bots=30,
        min_players=0,
        bot_latency_s=0,
    )
    game.run(1)
    sight, rays = game.host.replicator.sight, []
    assert len(sight._watched) * RAYS_PER_PAIR > SHED_RAY_BUDGET
    sight.ray_budget = SHED_RAY_BUDGET
    game.after_tick = lambda: rays.append(sight.rays_cast)
    game.run(0.3)
    assert 0 < max(rays) <= SHED_RAY_BUDGET
