// Runs inside KWin. A script cannot be called, so this one asks its client for the next request,
// and each question carries the answer to the last. SETTINGS is declared above this text.

const PATH = "/";
const INTERFACE = "org.aipm.KWinScript";
// The client answers every 20 s at the latest.
const CLIENT_TIMEOUT_MS = 30000;
const SHELL_ID = 1;
const GRABBING_EFFECTS = ["overview", "windowview", "tileseditor", "cube"];

const idOf = (window) => parseInt(String(window.internalId).slice(1, 9), 16);
const edges = ({ x, y, width, height }) => [x, y, width, height];
const isX11 = (window) => String(window).includes("X11Window");

function roleOf(window) {
    if (window.popupWindow || window.tooltip || !window.managed) return "popup";
    if (window.splash) return "splash";
    const isOfApp = window.normalWindow || window.dialog || window.utility;
    // KWin's own windows have no process.
    return isOfApp && (window.pid > 0 || isX11(window)) ? "window" : "other";
}

const isPutAway = (window) => window.minimized || window.hidden || window.shade === true;

function isHidden(window) {
    const includes = (all, current) => all.length === 0 || Array.from(all).includes(current);
    // From Plasma 6.7 on, each screen may show a desktop of its own.
    const desktop = workspace.currentDesktopForScreen?.(window.output) ?? workspace.currentDesktop;
    return isPutAway(window)
        || !includes(window.desktops, desktop)
        || !includes(window.activities, workspace.currentActivity);
}

function isMaximized(window) {
    const [room, frame] = [workspace.clientArea(KWin.MaximizeArea, window), window.frameGeometry].map(edges);
    return window.fullScreen || room.every((edge, i) => Math.abs(edge - frame[i]) < 1);
}

const describe = (window) => ({
    id: idOf(window),
    role: roleOf(window),
    title: window.captionNormal ?? window.caption,
    pid: window.pid > 0 ? window.pid : null,
    claims_pid: isX11(window),
    modal_for: window.modal && window.transientFor ? idOf(window.transientFor) : null,
    parent: window.transientFor ? idOf(window.transientFor) : null,
    rect: edges(window.clientGeometry),
    frame: edges(window.frameGeometry),
    focused: window.active,
    hidden: isHidden(window),
    elsewhere: isHidden(window) && !isPutAway(window),
    maximized: isMaximized(window),
});

// Plasma's panels and their popups. Its notifications are of another type.
const isOfShell = (window) => window.resourceName === "plasmashell" && (window.dock || window.appletPopup) && !isX11(window);

function list({ point }) {
    const all = Array.from(workspace.stackingOrder).filter((it) => !it.deleted && !it.desktopWindow);
    const [hit] = point ? workspace.windowAt({ x: point[0], y: point[1] }, 1) : [];
    const grabbed = GRABBING_EFFECTS.some((effect) => workspace.isEffectActive(effect));
    const surfaces = all.reverse().map(describe);
    const parts = all.filter(isOfShell);
    if (parts.length > 0) {
        const rect = edges(workspace.virtualScreenGeometry);
        const focused = !grabbed && parts.some((it) => it.active);
        surfaces.push({ id: SHELL_ID, role: "shell", title: "Panels", pid: parts[0].pid, rect, focused });
    }
    return { surfaces, grabbed, hit: hit ? (!grabbed && isOfShell(hit) ? SHELL_ID : idOf(hit)) : null };
}

function show(window, maximized) {
    if (isHidden(window)) workspace.activeWindow = window;
    window.fullScreen = false;
    window.setMaximize(maximized, maximized);
}

const changes = {
    activate: (window) => { workspace.activeWindow = window; },
    close: (window) => window.closeWindow(),
    minimize: (window) => { window.minimized = true; },
    maximize: (window) => show(window, true),
    restore: (window) => show(window, false),
    move(window, to) {
        const [frame, content] = [window.frameGeometry, window.clientGeometry].map(edges);
        const [x, y, width, height] = [to.x, to.y, to.w, to.h].map((edge, i) => edge + frame[i] - content[i]);
        window.frameGeometry = { x, y, width, height };
    },
};

function answer(request) {
    if (request.do === "list") return list(request);
    if (request.do === "pointer") return [workspace.cursorPos.x, workspace.cursorPos.y].map(Math.round);
    if (request.do === "outputs") {
        return Array.from(workspace.screens, (it) => ({ name: it.name, rect: edges(it.geometry), scale: it.devicePixelRatio }));
    }
    const window = Array.from(workspace.stackingOrder).find((it) => idOf(it) === request.id);
    if (window) changes[request.do](window, request);
    return null;
}

const clientGone = new QTimer();
clientGone.interval = CLIENT_TIMEOUT_MS;
clientGone.timeout.connect(() => {
    callDBus("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", "unloadScript", SETTINGS.name);
});

function next(lastAnswer) {
    clientGone.start();
    callDBus(SETTINGS.client, PATH, INTERFACE, "Next", lastAnswer, (request) => {
        let reply = "";
        try {
            if (request) reply = JSON.stringify(answer(JSON.parse(request)));
        } catch (error) {
            console.warn(`${SETTINGS.name}: ${error}`);
        }
        next(reply);
    });
}

function watch() {
    const changed = () => callDBus(SETTINGS.client, PATH, INTERFACE, "Changed");
    const follow = (window) => [window.captionChanged, window.minimizedChanged].forEach((it) => it.connect(changed));
    Array.from(workspace.stackingOrder).forEach(follow);
    workspace.windowAdded.connect(follow);
    [workspace.windowAdded, workspace.windowRemoved, workspace.windowActivated].forEach((it) => it.connect(changed));
}

// KWin 5 has other names for nearly everything.
const isSupported = workspace.windowAdded !== undefined;
if (isSupported && SETTINGS.watch) watch();
next(JSON.stringify(isSupported));
