# PyInstaller's recipe for the standalone application. bundle.py draws the icons, then runs it.

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from lvida.version import __version__

sys.path.insert(0, SPECPATH)
from notices import notices

HERE = Path(SPECPATH)
ROOT = HERE.parent
BUILD = ROOT / "build"
TITLE = "LV-IDA Studio"
IDENTIFIER = "org.lvida.studio"
LINUX = sys.platform == "linux"

# Optional imports of the dependencies. A build must not depend on what else is installed.
UNUSED = """
    IPython PIL.AvifImagePlugin PIL.ImageCms PIL.ImageFont PIL.ImageQt PIL.ImageTk PIL._avif
    PIL._webp PySide6.QtNetwork PySide6.QtOpenGL PySide6.QtPrintSupport _pytest curses jinja2 lxml
    matplotlib.pyplot mypy numba openpyxl pandas.io.clipboard pandas.io.formats.style
    pandas.plotting._matplotlib pkg_resources polars pyarrow pygments pytest readline rich
    setuptools sqlite3 tkinter
""".split()
# Qt's translations, and what Matplotlib has for its own windows, its examples and mathematics.
UNUSED_DATA = re.compile(
    r"\.qm$|mpl-data/(images|sample_data|plot_directive|fonts/(afm|pdfcorefonts)"
    r"|fonts/ttf/(cm|STIX|DejaVuSerif|DejaVuSansMono|DejaVuSansDisplay))"
)
# Every Linux desktop has these, and an older copy here could break its graphics driver or fonts.
ON_EVERY_DESKTOP = r"""
    stdc\+\+ gcc_s z fontconfig freetype expat png16 brotli\w+ glib-2.0 gthread-2.0 pcre2-8 dbus-1
    systemd cap gcrypt gpg-error lz4 X11 X11-xcb Xau Xdmcp bsd md wayland-\w+
""".split()
FROM_THE_SYSTEM = re.compile(rf"lib({'|'.join(ON_EVERY_DESKTOP)})\.so")

analysis = Analysis(
    [str(ROOT / "lvida_gui" / "__main__.py")],
    pathex=[str(ROOT), str(ROOT / "engine"), str(ROOT / "resources")],
    hiddenimports=[
        # Subcommands and the engine's jobs are imported by name; pyreadstat imports from C.
        *(name for top in ("lvida", "lvida_gui", "pyreadstat") for name in collect_submodules(top)),
        "narwhals.stable.v2",
        "python_calamine",
        *collect_submodules("fastparquet"),
        "cramjam",
    ],
    datas=[
        *collect_data_files("lvida_resources"),
        *(file for name in ("fast-sugiyama", "xarray") for file in copy_metadata(name)),
        (str(ROOT / "docs"), "lvida_resources/docs"),
    ],
    hookspath=[str(HERE / "hooks")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    runtime_hooks=[
        str(HERE / "hooks" / f"{name}.py") for name in ["keep_font_list", *["find_qt_plugins"] * LINUX]
    ],
    excludes=UNUSED,
)
REPLACED_HOOKS = ["pyi_rth_mplconfig", *["pyi_rth_pyside6"] * LINUX]
analysis.scripts = [entry for entry in analysis.scripts if entry[0] not in REPLACED_HOOKS]
analysis.binaries = [entry for entry in analysis.binaries if not FROM_THE_SYSTEM.match(entry[0])]
analysis.datas = [entry for entry in analysis.datas if not UNUSED_DATA.search(Path(entry[0]).as_posix())]
legal = BUILD / "THIRD-PARTY-NOTICES.txt"
legal.write_text(notices(entry[1] for entry in (*analysis.pure, *analysis.binaries)), "utf-8")

details = {}
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, re.findall(r"\d+", __version__)[:3]), 0)
    fields = {
        "FileDescription": TITLE,
        "ProductName": TITLE,
        "FileVersion": __version__,
        "ProductVersion": __version__,
    }
    strings = info.StringTable("040904B0", [info.StringStruct(*field) for field in fields.items()])
    details = {
        "icon": str(BUILD / "lvida-studio.ico"),
        "version": info.VSVersionInfo(
            info.FixedFileInfo(filevers=numbers, prodvers=numbers),
            [
                info.StringFileInfo([strings]),
                info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])]),
            ],
        ),
    }

modules = PYZ(analysis.pure)
# Linux has no separate kind of program for a window, so lvida-gui is a link there.
names = ["lvida"] if LINUX else ["lvida-gui", "lvida"]
programs = [
    EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=name == "lvida",
        upx=False,
        **details,
    )
    for name in names
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="lvida-studio", upx=False)

if sys.platform == "darwin":
    study = f"{IDENTIFIER}.study"
    BUNDLE(
        folder,
        [(file.name, str(file), "DATA") for file in (legal, ROOT / "LICENSE")],
        name=f"{TITLE}.app",
        icon=str(BUILD / "lvida-studio.icns"),
        bundle_identifier=IDENTIFIER,
        version=__version__,
        info_plist={
            "CFBundleExecutable": "lvida-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "LV-IDA study",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [study],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": study,
                    "UTTypeDescription": "LV-IDA study",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["lvida"]},
                }
            ],
        },
    )
