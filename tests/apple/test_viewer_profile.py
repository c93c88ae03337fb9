"""What the viewer is given for an Instruments bundle, and for the profile of any Apple trace."""

import random
from collections import Counter

from apple.support import save
from apple.test_viewer import IMAGE, by_name, cells, notes, spans, table
from apple.writer import Recorder
from apple.writer import tables as recorded
from apple.writer.bundle import bundle, save_folder, zipped
from apple.writer.images import Image, Line
from apple.writer.tables import MILLISECOND as MS
from apple.writer.tables import Process, RecordedThread, Run, sample
from apple.writer.xctrace import xctrace_xml
from viewer_client import viewer

APP, DAEMON = Process(5, "app"), Process(3, "daemon")
MAIN, WORKER = RecordedThread(50, APP, "main", is_main=True), RecordedThread(51, APP, "worker")
BUSY = RecordedThread(30, DAEMON, "busy")
FILE = "/build/src/app.c"


def saved(tmp_path, *tables, images=()):
    return save_folder(tmp_path / "t.trace", bundle(Run(list(tables), images, target=APP)))


def profile(tmp_path):
    app = Image("/bin/app", IMAGE)
    draws, loads = app.at("main", FILE, 2), app.at("main", FILE, 3)
    blits = app.at("draw", FILE, 6, [Line("blit", FILE, 9)])
    samples = [
        sample(1 * MS, MAIN, [blits, draws]),
        sample(2 * MS, MAIN, [blits, draws]),
        sample(3 * MS, MAIN, [app.at("draw", FILE, 5), draws]),
        sample(4 * MS, MAIN, [app.at("load"), loads], "Blocked"),
        sample(5 * MS, WORKER, [blits]),
        sample(6 * MS, WORKER, None),
    ]
    return saved(tmp_path, recorded.table("time-profile", samples), images=[app])


def nodes_by_path(client, **request):
    root, *others = client.ask("calls", **request)["nodes"]
    paths = {0: ""}
    for node in others:
        paths[node["id"]] = f"{paths[node['parent']]}/{node['name']}"
    return {paths[node["id"]]: node for node in (root, *others)}


def totals(client, unit=MS, **request):
    return {path: node["total"] / unit for path, node in nodes_by_path(client, **request).items()}


def test_the_call_tree_in_both_directions(tmp_path):
    with viewer(profile(tmp_path)) as client:
        down = nodes_by_path(client)
        assert {path: (node["total"] / MS, node["own"] / MS) for path, node in down.items()} == {
            "": (6, 1),
            "/main": (4, 0),
            "/main/draw": (3, 1),
            "/main/draw/blit": (2, 2),
            "/main/load": (1, 1),
            "/draw": (1, 0),
            "/draw/blit": (1, 1),
        }
        assert [path for path, node in down.items() if node.get("isInlined")] == ["/draw/blit", "/main/draw/blit"]
        assert down["/main"]["image"] == "app"
        up = nodes_by_path(client, bottomUp=True)
        assert [up[path]["total"] / MS for path in ("/blit", "/blit/draw", "/blit/draw/main", "/draw")] == [3, 3, 2, 1]
        assert up["/draw"]["functionTotal"] == 4 * MS


def test_range_threads_and_state_choose_the_samples(tmp_path):
    with viewer(profile(tmp_path)) as client:
        threads = client.ask("profileThreads")
        assert (threads["unit"], threads["hasWaiting"]) == ("ns", True)
        assert [(each["name"], each["weight"] / MS) for each in threads["threads"]] == [
            ("main 50", 4),
            ("worker 51", 2),
        ]
        assert totals(client, threads=[1]) == {"": 2, "/draw": 1, "/draw/blit": 1}
        assert totals(client, to=4 * MS, **{"from": 3 * MS}) == {"": 1, "/main": 1, "/main/draw": 1}
        assert totals(client, threads=[0], onlyRunning=True)["/main"] == 3
        assert totals(client, threads=[99]) == totals(client, to=0, **{"from": 9 * MS}) == {"": 0}


def test_a_path_is_followed_as_far_as_the_tree_has_it(tmp_path):
    with viewer(profile(tmp_path)) as client:
        nodes = nodes_by_path(client)
        path = [nodes["/main"]["key"], nodes["/main/load"]["key"]]
        assert list(totals(client, path=path)) == ["", "/main", "/main/load"]
        assert list(totals(client, path=path, onlyRunning=True)) == ["", "/main", "/main/draw", "/main/draw/blit"]


def test_random_profiles_give_the_tree_of_their_stacks(tmp_path):
    for seed in range(5):
        chance, app = random.Random(seed), Image("/bin/app", IMAGE)
        stacks = [chance.choices("abc", k=chance.randint(1, 6)) for _ in range(200)]
        rows = [sample(time * MS, MAIN, [app.at(name) for name in stack]) for time, stack in enumerate(stacks)]
        first, end = sorted(chance.sample(range(200), 2))
        with viewer(saved(tmp_path / str(seed), recorded.table("time-profile", rows), images=[app])) as client:
            for bottom_up in False, True:
                chosen = [stack if bottom_up else stack[::-1] for stack in stacks[first:end]]
                paths = ("/".join(["", *stack[:depth]]) for stack in chosen for depth in range(len(stack) + 1))
                assert totals(client, bottomUp=bottom_up, to=end * MS, **{"from": first * MS}) == Counter(paths)


def test_a_large_tree_keeps_its_heavy_path_whole(tmp_path):
    light = [[IMAGE + 0x1000 * number + depth for depth in range(40)] for number in range(1, 700)]
    heavy = [IMAGE + depth for depth in range(100)]
    rows = [sample(time * MS, MAIN, stack) for time, stack in enumerate([*light, *[heavy] * 300])]
    path = save(tmp_path, xctrace_xml(Run([recorded.table("time-profile", rows)])).encode(), "t.xml")
    with viewer(path) as client:
        nodes = client.ask("calls")["nodes"]
        assert len(nodes) <= 20000
        assert sum(node["total"] == 300 * MS for node in nodes) == len(heavy)
        assert sum(node["parent"] == 0 for node in nodes[1:]) == len(light) + 1


def test_source_lines_have_weights_with_and_without_the_file(tmp_path):
    trace, root = profile(tmp_path), tmp_path / "checkout"
    (root / "src").mkdir(parents=True)
    (root / "src/app.c").write_text("int main;\n")
    for flags, text in ([], b""), (["--source-root", root], b"int main;\n"):
        with viewer(trace, *flags) as client:
            nodes = nodes_by_path(client)
            reply = client.ask("profileLines", function=nodes["/draw"]["key"], threads=[0])
            assert (reply["file"], reply["line"], reply["weight"], client.binary) == (FILE, 6, 4 * MS, text)
            assert ("--source-root" in reply.get("missing", "")) == (not flags)
            weights = {each["line"]: (each["total"] / MS, each["own"] / MS) for each in reply["lines"]}
            assert weights == {2: (3, 0), 3: (1, 0), 5: (1, 1), 6: (2, 0), 9: (2, 2)}
            assert "file" not in client.ask("profileLines", function=nodes["/main/load"]["key"])


def test_a_raw_trace_has_a_profile_by_process(tmp_path):
    link_register = IMAGE + 9
    recorder = Recorder().map_image(bytes(16), IMAGE, "/bin/app")
    recorder.sample(70, [IMAGE + 2, IMAGE + 1, link_register], kernel=[2**63]).sample(70, [IMAGE + 1, link_register])
    with viewer(save(tmp_path, recorder.on(701).sample(71, [IMAGE, link_register]))) as client:
        assert client.ask("profileThreads")["unit"] == "samples"
        assert totals(client, 1) == {
            "": 3,
            "/demo(70)": 2,
            "/demo(70)/app+0x1": 2,
            "/demo(70)/app+0x1/app+0x2": 1,
            "/demo(70)/app+0x1/app+0x2/0x8000000000000000": 1,
            "/other(71)": 1,
            "/other(71)/0x100000000": 1,
        }
        [drawn] = client.slices(by_name(client)["thread 701"])
        around = {"from": drawn["start"], "to": drawn["start"] + drawn["duration"] + 1}
        assert totals(client, 1, **around) == {"": 1, "/0x100000000": 1}


def test_samples_lie_on_their_threads(tmp_path):
    with viewer(profile(tmp_path)) as client:
        main, styles = by_name(client)["main 50"], client.ask("status")["styles"]
        assert spans(client, main) == [
            (name, at * MS, MS) for at, name in enumerate(["blit", "blit", "draw", "load"], 1)
        ]
        slices = list(client.slices(main))
        assert [styles[each["style"]]["name"] == "Waiting" for each in slices] == [False, False, False, True]
        assert ["stack", "blit (app.c:9)"] in slices[0]["facts"]


def test_signposts_phases_logs_and_counters(tmp_path):
    def signpost(time, thread, kind, name):
        return (time * MS, thread, kind, name, 1, "Process", "sub", "cat", kind.lower())

    signposts = [
        signpost(1, MAIN, "Begin", "Load"),
        signpost(2, MAIN, "Event", "Tap"),
        signpost(4, WORKER, "End", "Load"),
    ]
    signposts += [signpost(time, BUSY, "Event", "Tick") for time in range(5, 15)]
    tables = [
        recorded.table("core-animation-fps-estimate", [(0, 5 * MS, 60), (5 * MS, 5 * MS, 30)]),
        recorded.table("life-cycle-period", [(0, 3 * MS, APP, "Launching - UIKit"), (3 * MS, MS, APP, "Foreground")]),
        recorded.table("os-log", [(2 * MS, MAIN, "Error", "sub", "cat", "no disk")]),
        recorded.table("os-signpost", signposts),
    ]
    with viewer(saved(tmp_path, *tables)) as client:
        status, tracks = client.ask("status"), by_name(client)
        assert [(track["group"], name) for name, track in tracks.items()] == [
            *(("Run", "logs"), ("Run", "fps (core-animation-fps-estimate)")),
            *(("app(5)", "life cycle"), ("app(5)", "main 50 signposts"), ("daemon(3)", "busy 30 signposts")),
        ]
        assert [spans(client, tracks["main 50 signposts"], level) for level in (0, 1)] == [
            [("Load", MS, 3 * MS)],
            [("Tap", 2 * MS, 0)],
        ]
        assert spans(client, tracks["life cycle"]) == [("Launching - UIKit", 0, 3 * MS), ("Foreground", 3 * MS, MS)]
        [log] = client.slices(tracks["logs"])
        assert (log["title"], status["styles"][log["style"]]["name"]) == ("no disk", "Error log")
        rates = tracks["fps (core-animation-fps-estimate)"]
        assert [span[1:] for span in spans(client, rates)] == [(0, 5 * MS), (5 * MS, 5 * MS)]
        assert rates["highest"] == "60 frames a second"

        assert [each["title"] for each in status["tables"]][:3] == ["os-signpost", "os-log", "life-cycle-period"]
        assert cells(client, "os-log") == [["2000000", "main 50", "Error", "sub", "cat", "no disk"]]
        assert table(client, "os-log")[0]["place"]["track"] == tracks["logs"]["id"]
        assert not status["hasProfile"] and "error" in client.ask("calls")
        assert "synthetic" in notes(client)


def test_both_rows_of_a_signpost_lead_to_its_interval(tmp_path):
    marks = [
        (1, "Begin", "Outer"),
        (2, "Begin", "Inner"),
        (3, "End", "Inner"),
        (3, "Event", "Tap"),
        (5, "End", "Outer"),
    ]
    rows = [(time * MS, MAIN, kind, name, 1, "Process", "sub", "cat", "") for time, kind, name in marks]
    with viewer(saved(tmp_path, recorded.table("os-signpost", rows))) as client:
        places = [(row["place"]["start"] / MS, row["place"]["duration"] / MS) for row in table(client, "os-signpost")]
        assert places == [(1, 4), (2, 1), (2, 1), (3, 0), (1, 4)]


def test_each_run_is_a_view_with_its_own_profile(tmp_path):
    app = Image("/bin/app", IMAGE)
    runs = [
        Run([recorded.table("time-profile", [sample(MS, MAIN, [app.at(name)])])], [app], number)
        for number, name in ((1, "first"), (2, "second"))
    ]
    with viewer(save_folder(tmp_path / "t.trace", bundle(*runs))) as client:
        assert (len(client.ask("status")["views"]), list(totals(client))) == (2, ["", "/second"])
        client.ask("selectView", view=0)
        assert client.wait()["title"] == "Run 1 of t.trace"
        assert list(totals(client)) == ["", "/first"]


def test_each_run_of_a_zip_keeps_its_own_markers(tmp_path):
    runs = [Run([recorded.table("time-profile", [sample(MS, MAIN, None)])], number=number) for number in (1, 2)]
    path = save(tmp_path, zipped(bundle(*runs)), "t.trace.zip")
    env = {"XDG_DATA_HOME": str(tmp_path / "data")}
    with viewer(path, "--run", "2", env=env) as client:
        client.ask("markers", change="add", time=120)
    for run, markers in (("1", []), ("2", [120])):
        with viewer(path, "--run", run, env=env) as client:
            assert client.ask("markers")["markers"] == markers


def links(client, section):
    return [block["link"]["place"] for block in client.ask("report", section=section)["blocks"] if "link" in block]


def test_links_of_the_explain_tab_lead_to_the_timeline(tmp_path):
    phases = recorded.table("life-cycle-period", [(MS, 3 * MS, APP, "Launching - UIKit")])
    with viewer(saved(tmp_path, phases)) as client:
        assert links(client, "launch") == [{"from": MS, "to": 4 * MS}]
    with viewer(save(tmp_path, Recorder(step=24).call(20).enter(3).wait(24000).leave(3))) as client:
        thread = by_name(client)["thread 700"]
        _, (_, start, duration) = spans(client, thread)
        assert {"track": thread["id"], "from": start, "to": start + duration} in links(client, "calls")
