"""The installer in dist/, from installing to uninstalling, in a new account under Wine.

`make test-installer` runs this file, on Linux. Each test goes on from where the last one ended.
"""

import json
import shutil
import subprocess
import time

import numpy as np
import pandas as pd
import pydicom
import pytest
import rasterio
from rasterio import warp

from forage_lab import __version__
from forage_lab.core.record import read_session
from forage_maps.sets.mapset import MapSet
from installer.__main__ import INSTALLER, pack
from installer.icon import write_icon
from tests.forage_lab.exchange.test_export import validator_errors
from tests.support.desktop import wait_for
from tests.support.packages import EXAMPLE, ROOT
from tests.support.panel import PROBE, Participant
from tests.support.sessions import RIG, of_type
from tests.windows.desktop import WINE, WineDesktop
from tests.windows.wine import SHIM, Wine

ACCOUNT = Wine(WINE.folder, user="Лаборатория & Ко")  # Outside the Western code page.
LOCALES = ACCOUNT.prefix / "locales"
PROGRAM = ACCOUNT.home / "AppData/Local/Programs/Forage Lab"
PACKAGES = PROGRAM / "python/Lib/site-packages"
PYTHON = (PROGRAM / "python/python.exe", "-I")
SHORTCUT = ACCOUNT.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Forage Lab.lnk"
STUDY = ACCOUNT.home / "Documents" / "Поиск"
RESCUE = ACCOUNT.home / "AppData/Local/forage-lab/forage-lab/rescue"
# Where no study should be, and where one must be safe all the same.
STRAY_STUDIES = [PROGRAM / "study", PACKAGES / "forage_lab" / "study" / "mine"]
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\ForageLab"
ON_WINDOWS = rf"C:\users\{ACCOUNT.user}\AppData\Local\Programs\Forage Lab"
USER_PATH = r"%USERPROFILE%\ツール"  # The variable must stay unexpanded.
# Far longer than an NSIS string. Wine 8 gives programs only its beginning, so it is tried last.
LONG_PATH = ";".join([USER_PATH, *(rf"C:\Tools\number {n}" for n in range(150))])
PROTOCOL = """based_on = "tl-search"
goal_points = 30
practice_points = 0
[conditions.two]
target_counts = [0, 0, 1]
"""
IMPORT_EVERYTHING = """
import importlib, pkgutil, sys
ours = ["forage_lab", "forage_items", "forage_maps", "forage_towns"]
for name in ours:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if not module.name.endswith((".native.macos", ".native.x11")):
            importlib.import_module(module.name)
import osmium, psychopy_eyetracker_gazepoint, pylsl, pymovements, serial
import psychopy.iohub.server, psychopy.iohub.devices.eyetracker.hw.mouse
from psychopy.iohub import launchHubServer
"""
# Opens the study, and notes where the panel's controls are once they have settled.
LIST_CONTROLS = """
import json, pathlib, runpy, sys
from PyQt5.QtTest import QTest
probe, listing = runpy.run_path(sys.argv[1]), pathlib.Path(sys.argv[2])
def note_controls(_):
    QTest.qWaitForWindowExposed(probe["window"](), 120_000)
    QTest.qWait(2000)
    listing.write_text(json.dumps(probe["widgets"]()))
probe["QApplication"].exec = note_controls
sys.argv[1:] = ["panel", "."]
probe["main"]()
"""
LONG_S = 1800


class Account(WineDesktop):
    wine = ACCOUNT
    program = ("cmd", "/c", "forage-lab")  # Found on the PATH.

    def succeeds(self, *arguments, folder=STUDY):
        assert self.forage_lab(*arguments, folder=folder).wait(LONG_S) == 0

    def python(self, script, *arguments):
        assert self.windows(*PYTHON, "-c", script, *arguments, folder=STUDY).wait(LONG_S) == 0

    def registry(self, *arguments):
        command = ["wine", "reg", *arguments]
        return subprocess.call(command, env=self.environment, stdout=subprocess.DEVNULL) == 0

    def set_user_path(self, value):
        path = ["/v", "Path", "/t", "REG_EXPAND_SZ", "/d", value]
        assert self.registry("add", r"HKCU\Environment", *path, "/f")

    def user_path(self):
        """Its type and value. An exported value of the type REG_EXPAND_SZ is in hexadecimal."""
        exported = ACCOUNT.prefix / "drive_c" / "environment.reg"
        assert self.registry("export", r"HKCU\Environment", r"C:\environment.reg", "/y")
        lines = exported.read_text(encoding="utf-16").replace("\\\n", "").splitlines()
        (value,) = (line for line in lines if line.startswith('"Path"=hex(2):'))
        return bytes.fromhex(value.partition(":")[2].replace(",", "")).decode("utf-16-le")[:-1]

    def window_called(self, title):
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        return subprocess.call(search, env=self.environment, stdout=subprocess.DEVNULL) == 0

    def in_russian(self, *command):
        """Wine, unlike Windows, keeps a shortcut's target only in the language's code page."""
        language = [f"LOCPATH={LOCALES}", "LC_ALL=ru_RU.UTF-8"]
        return self.start("env", *language, "wine", *command)

    def open_shortcut(self, title):
        self.in_russian("start", "/unix", SHORTCUT)
        wait_for(lambda: self.window_called(title), f"a window called {title}")

    def wait_until_idle(self):
        subprocess.run(["wineserver", "--wait"], env=self.environment, check=True, timeout=LONG_S)


@pytest.fixture(scope="module", autouse=True)
def _new_account():
    shutil.rmtree(ACCOUNT.prefix, ignore_errors=True)
    ACCOUNT.make_prefix()
    LOCALES.mkdir()
    subprocess.run(["localedef", "-i", "ru_RU", "-f", "UTF-8", LOCALES / "ru_RU.UTF-8"], check=True)
    with Account() as desktop:
        desktop.set_user_path(USER_PATH)
        desktop.wait_until_idle()
    # Another Python's packages in the same account must not be used.
    others = ACCOUNT.home / "AppData/Roaming/Python/Python311/site-packages"
    others.mkdir(parents=True)
    (others / "numpy.py").write_text("raise ImportError('This belongs to another Python.')")
    STUDY.mkdir()
    (STUDY / "protocol.toml").write_text(PROTOCOL)
    (STUDY / "rig.toml").write_text(RIG)


@pytest.fixture
def desktop():
    with Account() as opened:
        yield opened


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in files(folder)}


def listed_files():
    names = (PROGRAM / "installed-files.txt").read_text(encoding="utf-16-le").splitlines()
    paths = [PROGRAM / name.replace("\\", "/") for name in names]
    return {path for path in paths if not path.is_dir()} | {
        PROGRAM / "installed-files.txt",
        PROGRAM / "uninstall.exe",
    }


def shows_the_panel(screen):
    """Its sidebar is white, and unlike the task it leaves some of the black desktop free."""
    return min(screen.getpixel((12, 600))) > 200 and screen.getpixel((1430, 1015)) == (0, 0, 0)


def found_by_participant(trials):
    return trials.query("kind != 'pilot'")["found"].tolist()


def test_it_installs_over_an_older_version(desktop, tmp_path):
    assert INSTALLER.stat().st_size < 350e6
    older = tmp_path / "older"
    (older / "python/Lib/site-packages/dropped").mkdir(parents=True)
    (older / "python/Lib/site-packages/dropped/module.py").touch()
    write_icon(ROOT / "forage_lab/panel/icon.svg", older / "forage-lab.ico")
    pack(older, "0.1.0", tmp_path / "older.exe")
    assert desktop.windows(tmp_path / "older.exe", "/S").wait(LONG_S) == 0
    assert (PACKAGES / "dropped" / "module.py").exists()
    SHORTCUT.unlink()

    setup = desktop.in_russian(INSTALLER)
    wait_for(lambda: desktop.window_called(f"Forage Lab {__version__} Setup"), "the installer")
    desktop.keep_screenshot("installer-welcome")
    deadline = time.monotonic() + LONG_S
    while setup.poll() is None:  # Install, and then Finish.
        assert time.monotonic() < deadline
        if SHORTCUT.exists():
            desktop.keep_screenshot("installer-finish")
        desktop.key("Return")
        time.sleep(2)
    assert setup.returncode == 0

    assert files(PROGRAM) == listed_files()
    assert not (PACKAGES / "dropped").exists()
    assert not list(PROGRAM.rglob(SHIM.name))
    assert desktop.user_path() == rf"{USER_PATH};{ON_WINDOWS}\bin"
    assert desktop.registry("query", UNINSTALL_KEY, "/v", "UninstallString")
    for package in PACKAGES.glob("*.dist-info"):
        version = package.stem.partition("-")[2]
        assert list((PROGRAM / "licences").glob(f"*-{version}/METADATA.txt")), package


def test_the_panel_runs_a_pilot_and_the_installer_waits_for_it(desktop, tmp_path):
    shutil.copy(SHIM, PACKAGES)
    # The shortcut's panel cannot be asked where its buttons are, so an earlier one is.
    desktop.python(LIST_CONTROLS, f"Z:{PROBE}", f"Z:{tmp_path}/controls.json")
    controls = json.loads((tmp_path / "controls.json").read_text())
    (button,) = (control for control in controls if control["text"] == "Run a pilot")
    desktop.wait_until_idle()

    desktop.open_shortcut("Forage Lab$")
    desktop.move(button["at"][0], button["at"][1] + 100)
    time.sleep(2)
    desktop.keep_screenshot("installed-panel")
    desktop.click(*button["at"])
    participant = Participant(desktop, STUDY / "pilot" / "sub-pilot001" / "ses-01")
    search = participant.advance_to_search()
    desktop.keep_screenshot("installed-search")
    targets = [item for item in search["items"] if item["target"]]
    for target in targets:
        desktop.click_on(target)
        assert participant.next("click")["outcome"] == "hit"

    before = files(PROGRAM)
    assert desktop.windows(INSTALLER, "/S").wait(LONG_S) == 2
    in_place = f"_?={ON_WINDOWS}".split(" ")  # Unquoted. It then gives its exit status.
    assert desktop.windows(PROGRAM / "uninstall.exe", "/S", *in_place).wait(LONG_S) == 2
    assert files(PROGRAM) >= before
    assert desktop.user_path() == rf"{USER_PATH};{ON_WINDOWS}\bin"

    desktop.click_on(search["done_button"])
    assert participant.advance_to_search()["status"] == "completed"
    wait_for(lambda: shows_the_panel(desktop.screenshot()), "the panel to come back")
    desktop.keep_screenshot("installed-panel-afterwards")


def test_the_command_runs_reports_and_exports_a_session(desktop):
    run = desktop.run_session(STUDY, "protocol.toml")
    clicked = []
    for _ in range(2):
        search = run.advance_to_search()
        target = next(item for item in search["items"] if item["target"])
        desktop.click_on(target)
        clicked.append((target["x"], target["y"], "hit"))
        run.next("click")
        run.press_done(search)
        run.next("search_end")
    assert run.advance_to_search()["status"] == "completed"
    assert run.process.wait(LONG_S) == 0
    clicks = of_type(read_session(run.folder), "click")
    assert [(click["x"], click["y"], click["outcome"]) for click in clicks] == clicked

    desktop.succeeds("analyze", ".", "--out", "results")
    assert found_by_participant(pd.read_csv(STUDY / "results" / "trials.csv")) == [1, 1]
    assert "007" in (STUDY / "results" / "report.html").read_text(encoding="utf-8")
    desktop.succeeds("export", ".", "--format", "bids", "--out", "../bids")
    assert validator_errors(STUDY.parent / "bids") == []
    desktop.succeeds("export", ".", "--format", "xlsx", "--out", "../workbook")
    (workbook,) = (STUDY.parent / "workbook").glob("*.xlsx")
    assert found_by_participant(pd.read_excel(workbook, "trials")) == [1, 1]


def test_every_module_imports(desktop):
    desktop.python(IMPORT_EVERYTHING)


def test_a_geotiff_and_a_dicom_file_are_imported(desktop):
    """Longitude and latitude need PROJ's database, which is now under a non-Latin path."""
    folder, utm, east, north = STUDY.parent, "EPSG:32618", 345_000, 4_459_000
    pixels = np.random.default_rng(1).integers(0, 255, (3, 400, 400), dtype=np.uint8)
    place = {"crs": utm, "transform": rasterio.Affine(2, 0, east, 0, -2, north)}
    shape = {"count": 3, "height": 400, "width": 400, "dtype": "uint8"}
    with rasterio.open(folder / "town.tif", "w", **place, **shape) as town:
        town.write(pixels)
    (longitude,), (latitude,) = warp.transform(utm, "EPSG:4326", [east + 200], [north - 600])
    (folder / "trees.csv").write_text(f"longitude,latitude\n{longitude},{latitude}\n")
    importing = ["maps", "import", "town.tif", "--targets", "trees.csv", "--out", "town"]
    desktop.succeeds(*importing, folder=folder)
    (target,) = MapSet.load(folder / "town").index.maps[0].targets
    assert (target.x, target.y) == pytest.approx((0.25, 0.75), abs=0.002)

    scan = pydicom.Dataset()
    scan.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    scan.set_pixel_data(pixels[0].astype(np.uint16), "MONOCHROME2", 12)
    scan.save_as(folder / "scan.dcm", enforce_file_format=True)
    desktop.succeeds("maps", "import", "scan.dcm", "--out", "scans", folder=folder)
    assert len(MapSet.load(folder / "scans").index.maps) == 1


def test_none_of_that_had_to_compile_anything():
    """Or wrote anything else among the program's files."""
    (PACKAGES / SHIM.name).unlink()
    for compiled in PACKAGES.glob(f"__pycache__/{SHIM.stem}.*"):
        compiled.unlink()
    assert files(PROGRAM) == listed_files()
    built = INSTALLER.stat().st_mtime
    assert [path for path in PROGRAM.rglob("*.pyc") if path.stat().st_mtime > built] == []


@pytest.mark.parametrize(
    ("library", "title"),
    [("bin/Qt5Gui.dll", "Forage Lab cannot start"), ("plugins/platforms/qwindows.dll", "pythonw")],
)
def test_the_shortcut_says_why_qt_fails(desktop, tmp_path, library, title):
    """The second message is Qt's own."""
    path = PACKAGES / "PyQt5" / "Qt5" / library
    shutil.move(path, tmp_path / path.name)
    try:
        desktop.open_shortcut(title)
        desktop.keep_screenshot(f"installed-without-{path.stem}")
    finally:
        shutil.move(tmp_path / path.name, path)


def test_a_labs_paradigm_and_its_studies_outlast_installing_again(desktop):
    shutil.copytree(EXAMPLE, STUDY.parent / "my-paradigm")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    pip = [*PYTHON, "-m", "pip", "install", *offline, r".\my-paradigm"]
    assert desktop.windows(*pip, folder=STUDY.parent).wait(LONG_S) == 0
    for copy in [RESCUE, *STRAY_STUDIES]:
        shutil.copytree(STUDY, copy)
    (PACKAGES / "forage_lab" / "api.py").write_text("raise SystemExit('This file is damaged.')")
    before, studies = files(PROGRAM), contents(STUDY, RESCUE, *STRAY_STUDIES)

    desktop.set_user_path(LONG_PATH)
    desktop.wait_until_idle()
    assert desktop.windows(INSTALLER, "/S").wait(LONG_S) == 0
    assert files(PROGRAM) == before
    assert contents(STUDY, RESCUE, *STRAY_STUDIES) == studies
    assert desktop.user_path() == rf"{LONG_PATH};{ON_WINDOWS}\bin"
    simulate = ["simulate", "patch-leaving", "--study", "berries", "--participants", "2"]
    command = PROGRAM / "bin" / "forage-lab.exe"
    assert desktop.windows(command, *simulate, folder=STUDY.parent).wait(LONG_S) == 0
    assert len(list(STUDY.parent.glob("berries/sub-*/ses-01/events.jsonl"))) == 2


def test_uninstalling_leaves_the_studies_byte_for_byte(desktop):
    studies = contents(STUDY, RESCUE, *STRAY_STUDIES)
    not_ours = files(PROGRAM) - listed_files()
    assert desktop.windows(PROGRAM / "uninstall.exe", "/S").wait(LONG_S) == 0
    desktop.wait_until_idle()  # It goes on as a copy of itself.
    assert contents(STUDY, RESCUE, *STRAY_STUDIES) == studies
    assert files(PROGRAM) == not_ours
    assert sorted(path.name for path in PROGRAM.iterdir()) == ["python", "study"]
    assert not SHORTCUT.exists()
    assert not desktop.registry("query", UNINSTALL_KEY)
    assert desktop.user_path() == LONG_PATH
