from constrictor.server.workload import Workload
from support.memory_game import MemoryGame


def test_an_overloaded_server_sheds_rays_says_so_and_recovers():
    game, workload, story = MemoryGame(bots=2, min_players=0), Workload(), []
    game.run(0.3)
    for second, busy_us in enumerate([5_000, 20_000, 12_000] + [5_000] * 6):
        news = [workload.note_tick(game.host, busy_us) for _ in range(60)][-1]
        story.append((second, news and news.split()[0], game.host.broadcast.sight.ray_budget))
    assert [(second, news) for second, news, _ in story if news] == [
        (1, "Overloaded:"),
        (7, "Recovered"),
    ]
    assert [budget for *_, budget in story] == [900] * 2 + [225] * 6 + [900]
    assert workload.status(game.host) == "Status: match 1, 0 clients, 2 alive, 5.0 ms a tick"
