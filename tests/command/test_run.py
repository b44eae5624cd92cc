"""`ifc run`, and the run table as a study's record."""

import csv
import json
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from support import IFC, CommandTest

SOLVER = [sys.executable, "-S", "-E", Path(__file__).with_name("solver.py").resolve()]
RUN = ["run", "runs.csv", "-o", "m.safetensors", "--result", "fields/{run}.csv", "--fast"]


def command(*flags, habit=()):
    return [*RUN, *flags, "--", *SOLVER, "{result}", "{mesh}", "{a}", "{b}", *habit]


def rows(delimiter=","):
    lines = Path("runs.csv").read_text("utf-8-sig").splitlines()
    return list(csv.DictReader((own for own in lines if own[:1] != "#"), delimiter=delimiter))


def lines_of(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def wait_until(test):
    deadline = time.monotonic() + 60
    while not test():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def hanging():
    return [pid for line in lines_of("hanging.txt") for pid in line.split() if is_alive(pid)]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state[:1] not in ("", "Z")


class StudyTest(CommandTest):
    def plan(self, runs="12,4", ranges="a=0..1,b=0..1"):
        self.ifc("plan", "--ranges", ranges, "--mesh", "9,17", "--runs", runs, "-o", "runs.csv")

    def start(self, arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([IFC, *map(str, arguments)], **quiet)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def study(self, *flags, **habit):
        return json.loads(self.ifc(*command("--json", *flags, **habit)).stdout)

    def assert_each_ran_once(self):
        journal = lines_of("journal.txt")
        self.assertEqual({row["status"] for row in rows()}, {"done"})
        self.assertEqual((len(journal), len(set(journal))), (len(rows()), len(rows())))
        for row in rows():
            start = np.loadtxt(row["file"], delimiter=",", skiprows=1)[0, 1]
            expected = 2 + np.sin(2 * float(row["b"])) + float(row["a"]) / int(row["mesh"]) ** 2
            self.assertAlmostEqual(start, expected)
            self.assertGreater(float(row["cost"]), 0)


class Running(StudyTest):
    def test_it_makes_each_pending_run_once_and_ends_with_a_model(self):
        self.plan()
        self.assertEqual(self.study("--jobs", 3)["end"], "finished")
        self.assertEqual(self.study()["done"], 16)
        self.assert_each_ran_once()
        self.assertAlmostEqual(self.predict("--at", "a=0.5,b=0.5")[0].ravel()[0], 2.843, delta=0.02)

    def test_a_target_is_met_by_more_runs(self):
        self.plan("6,3")
        summary = self.study("--target", 0.002, "--jobs", 2)
        self.assertEqual(summary["end"], "target met")
        self.assertGreater(summary["done"], 9)
        self.assert_each_ran_once()
        x = np.random.default_rng(0).random((50, 2))
        np.save("x.npy", x)
        truth = 2 + np.sin(4 * x[:, :1] * np.linspace(0, 1, 17) + 2 * x[:, 1:]) + x[:, :1] / 289
        error = self.predict("--x", "x.npy").reshape(truth.shape) - truth
        self.assertLess(np.linalg.norm(error) / np.linalg.norm(truth), 0.003)

    def test_a_budget_is_never_passed(self):
        self.plan("6,3")
        summary = self.study("--target", 0, "--budget", 8, "--costs", "1,4", "--jobs", 3)
        self.assertEqual(summary["end"], "budget spent")
        spent = sum({"9": 0.25, "17": 1}[row["mesh"]] for row in rows())
        self.assertTrue(7 < spent <= 8, spent)

    def test_failed_runs_are_recorded_left_out_and_retried_only_on_request(self):
        for habit, reason in ("crash", "signal 9"), ("nan", "NaN"):
            with self.subTest(habit):
                Path("runs.csv").unlink(missing_ok=True)
                self.plan()
                done = self.ifc(*command(habit=[habit]))
                failed = [row for row in rows() if row["status"] != "done"]
                self.assertEqual(failed, [row for row in rows() if float(row["a"]) > 0.8])
                self.assertRegex(failed[0]["status"], f"^failed: .*{reason}")
                self.assertIn(f"runs-logs/{failed[0]['run_id']}.log", done.stderr)
                self.assertEqual(self.study()["failed"], len(failed))
                self.assertEqual(self.study("--retry")["done"], 16)

    def test_a_log_has_the_command_and_its_output(self):
        self.plan()
        self.study(habit=["crash"])
        failed = next(row for row in rows() if row["status"] != "done")
        typed, *output = lines_of(f"runs-logs/{failed['run_id']}.log")
        self.assertIn(f"{failed['a']} {failed['b']} crash", typed)
        self.assertEqual(output[:1], ["the iterations diverged"])

    def test_a_word_reaches_the_solver_as_text(self):
        words = ["$(touch ran)", "a b; touch ran", "../../up"]
        self.plan("9,6", "a=0..1,b=0..1,c=" + "|".join(f'"{word}"' for word in words))
        arguments = command(habit=["{c}"])
        arguments[arguments.index("--result") + 1] = "fields/{c}-{run}.csv"
        self.ifc(*arguments)
        self.assertEqual({line.split("\t")[3] for line in lines_of("journal.txt")}, set(words))
        self.assertFalse(Path("ran").exists())
        self.assertEqual(len(list(Path("fields").iterdir())), 15)

    def test_a_solver_that_cannot_start_leaves_every_run_pending(self):
        self.plan()
        for program, cause in (["no-such-solver"], "cannot start"), (["echo", "{typo}"], "typo"):
            done = self.run_ifc(*RUN, "--", *program)
            self.assertRegex(done.stderr, f"error: .*{cause}")
            self.assertLessEqual({row["status"] for row in rows()}, {"", "pending"})

    def test_a_solver_that_always_fails_is_given_up(self):
        self.plan("30,4")
        done = self.run_ifc(*RUN, "--", "false")
        self.assertRegex(done.stderr, "error: Run after run fails.* 11 failed, 23 pending")

    def test_a_file_that_no_run_made_is_never_replaced(self):
        self.plan()
        Path("mine.csv").write_text("precious")
        arguments = command()
        arguments[arguments.index("--result") + 1] = "mine.csv"
        self.assertRegex(self.run_ifc(*arguments).stderr, "mine.csv exists")
        self.assertEqual(Path("mine.csv").read_text(), "precious")

    def test_a_spreadsheet_keeps_its_form(self):
        x = np.random.default_rng(0).random((8, 2)).round(3)
        cells = [f"{a};{b};9".replace(".", ",") + ';;"by Zoë; first"' for a, b in x]
        text = "\r\n".join(["# my study", "a;b;mesh;file;notes", *cells, ""])
        Path("runs.csv").write_text(text, "utf-8-sig", newline="")
        self.study("--target", 0, "--budget", 11, "--costs", 1)
        saved = Path("runs.csv").read_bytes()
        self.assertTrue(saved.startswith("\ufeff# my study\r\na;b;mesh;file;notes;".encode()))
        self.assertEqual(saved.count(b"\n"), saved.count(b"\r\n"))
        self.assertEqual([row["notes"] for row in rows(";")], ["by Zoë; first"] * 8 + [""] * 3)
        self.assertNotIn(".", "".join(row["a"] + row["cost"] for row in rows(";")))
        self.assertEqual(lines_of("journal.txt")[0], f"9\t{x[0, 0]}\t{x[0, 1]}")

    def test_a_scalar_goes_into_its_column(self):
        cells = "".join(f"{a / 7},4,\n" for a in range(8))
        Path("runs.csv").write_text("a,mesh,output\n" + cells)
        self.ifc(*RUN, "--", "sh", "-c", 'echo "$0" > "$1"', "{a}", "{result}")
        np.testing.assert_allclose([float(row["output"]) for row in rows()], np.arange(8) / 7)


class Stopping(StudyTest):
    def test_killed_at_twenty_random_moments_it_repeats_no_finished_run(self):
        self.plan("70,30")
        draw = random.Random(0)
        arguments = command("--jobs", 2, habit=["slow"])
        for _ in range(20):
            process = self.start(arguments)
            time.sleep(draw.uniform(0, 0.5))
            self.assertIsNone(process.poll())
            process.send_signal(draw.choice([signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM]))
            process.wait()
        self.assertGreater(len(lines_of("journal.txt")), 0)
        self.ifc(*arguments)
        self.assert_each_ran_once()

    def test_no_signal_leaves_a_child_or_a_failed_run(self):
        self.plan()
        for number in signal.SIGINT, signal.SIGKILL:
            process = self.start(command(habit=["hang"]))
            wait_until(hanging)
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
            wait_until(lambda: not hanging())
        self.study()
        self.assert_each_ran_once()

    def test_a_run_past_its_time_limit_is_ended_with_its_children(self):
        Path("runs.csv").write_text("a,b,mesh,file\n0.9,0.5,9,\n")
        self.run_ifc(*command("--time-limit", "2s", habit=["hang"]))
        self.assertEqual(rows()[0]["status"], "failed: past the time limit of 2 s")
        self.assertEqual((len(lines_of("hanging.txt")), hanging()), (1, []))

    def test_a_second_call_is_refused_and_an_edit_meanwhile_is_kept(self):
        self.plan()
        process = self.start(command(habit=["hang"]))
        wait_until(hanging)
        self.assert_refused("in use by another call", *command())
        self.assert_refused("in use by another call", "suggest", "runs.csv", "-o", "runs.csv")
        with open("runs.csv", "a") as file:
            print("0.123,0.456,9" + "," * (len(rows()[0]) - 3), file=file)
        process.terminate()
        process.wait()
        self.assertEqual(self.study()["done"], 17)

    def test_a_table_that_cannot_grow_loses_no_finished_run(self):
        self.plan("60,4")
        room = Path("runs.csv").stat().st_size + 900

        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        done = self.run_ifc(*command("--jobs", 2), preexec_fn=limit_files, restore_signals=False)
        self.assertRegex(done.stderr, "error: cannot write")
        self.assertTrue(0 < len(lines_of("journal.txt")) < 64)
        self.study()
        self.assert_each_ran_once()


class Record(StudyTest):
    def test_train_takes_the_runs_that_are_done_and_says_so(self):
        self.plan("20,4")
        self.study(habit=["crash"])
        Path(next(row["file"] for row in reversed(rows()) if row["file"])).unlink()
        done = self.ifc("train", "runs.csv", "-o", "m.safetensors")
        self.assertRegex(done.stdout + done.stderr, r"of 24: not 1 pending .* or \d failed")

    def test_suggestions_are_appended_and_count_as_made(self):
        self.plan()
        self.study()
        before = rows()
        for _ in range(2):
            self.ifc("suggest", "runs.csv", "--count", 3, "--mesh", 9, "-o", "runs.csv")
        self.assertEqual([{key: row[key] for key in before[0]} for row in rows()[:16]], before)
        x = np.array([[row["a"], row["b"]] for row in rows()[16:]], float)
        self.assertGreater(np.linalg.norm(x[:3, None] - x[3:], axis=2).min(), 0.05)
        self.assertEqual(self.study()["done"], 22)

    def test_suggestions_keep_away_from_where_runs_fail(self):
        self.plan("40,6")
        self.study(habit=["crash"])
        design = json.loads(self.ifc("suggest", "runs.csv", "--count", 10, "--json").stdout)
        self.assertLessEqual(sum(run["x"][0] > 0.8 for run in design["runs"]), 1)
