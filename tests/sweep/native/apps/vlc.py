"""VLC, which is made with Qt 5."""

from native.app import (
    App,
    Dialog,
    branches,
    buttons,
    keys,
    menu_items,
    radios,
    rows,
    select,
    spin,
    tabs,
    text,
    ticked,
    unticked,
)


def _command(home, _):
    return ["vlc", "--no-qt-privacy-ask", "--no-metadata-network-access", "--no-qt-system-tray"]


PLAYER = Dialog("VLC media player")
PREFERENCES = Dialog("Preferences", keys("ctrl+p"))
EFFECTS = Dialog("Adjustments and Effects", keys("ctrl+e"))

PAGES = [
    PLAYER.page(
        "",
        menu_items("View > Advanced Controls", "View > Status Bar", flip=True),
        menu_items("Tools > Messages", "Media > Open Network Stream"),
    ),
    EFFECTS.page(
        "Audio Effects > Equalizer", unticked("Enable"), tabs("Compressor", "Video Effects")
    ),
    EFFECTS.page(
        "Video Effects > Essential", unticked("Image adjust", "Sharpen"), tabs("Geometry")
    ),
    EFFECTS.page("Synchronization", spin("Audio track synchronization", 2)),
    PREFERENCES.page(
        "Interface",
        ticked("Show controls in full screen mode", "Save recently played items"),
        unticked("Allow only one instance", "Start in minimal view mode"),
        radios("Use custom skin"),
        select("Show media change popup", "Always"),
        select("Continue playback?", "Never"),
        select("Auto raising the interface", "Audio/Video"),
        text("Filter", "holiday"),
        buttons("Audio", "Video", "Subtitles / OSD", "Input / Codecs"),
    ),
    PREFERENCES.page(
        "Audio",
        ticked("Enable audio", "Enable Time-Stretching audio"),
        unticked("Normalize volume to", "Submit played tracks stats to Last.fm"),
        select("Output module", "File audio output"),
        select("Replay gain mode", "Album"),
        text("Preferred audio language", "nb, en"),
    ),
    PREFERENCES.page(
        "Video",
        ticked("Enable video", "Window decorations"),
        unticked("Sequential numbering"),
        select("Output", "YUV video output"),
        select("Deinterlacing", "On"),
        select("Mode", "Yadif (2x)", "Blend"),
        select("Format", "tiff"),
        text("Prefix", "still-"),
        text("Directory", "/tmp/stills"),
    ),
    PREFERENCES.page(
        "Subtitles / OSD",
        ticked("Enable subtitles", "Show media title on video start"),
        unticked("Add a background"),
        select("Position", "Top-Right"),
        select("Default encoding", "Universal (UTF-8)", "Simplified Chinese Unix (EUC-CN)"),
        select("Font size", "Large"),
        select("Outline thickness", "Thick"),
        spin("Force subtitle position", 25),
        buttons("Outline color"),
    ),
    PREFERENCES.page(
        "Input / Codecs",
        unticked("Fast seek"),
        select("Damaged or incomplete AVI file", "Never fix"),
        select("Default caching policy", "High latency"),
        spin("Video quality post-processing level", 3),
        text("Record directory or filename", "/tmp/recordings"),
    ),
    PREFERENCES.page(
        "All > Advanced",
        rows("Logger", "Visualizations", "Demuxers"),
        branches("expand", "Output modules", within="Audio"),
        ticked("Use a plugins cache"),
        spin("Adjust VLC priority", 5),
    ),
]

APP = App(
    "vlc", "vlc", ["vlc", "vlc-plugin-qt"], _command, "VLC media player", PAGES, refuses_root=True
)
