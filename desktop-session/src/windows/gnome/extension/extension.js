// Runs inside GNOME Shell. It stays on while the screen is locked, so that its clients learn of
// the lock and do not take every window for closed.

import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import GLib from "gi://GLib";
import Meta from "gi://Meta";
import Shell from "gi://Shell";
import { getKeyboardManager } from "resource:///org/gnome/shell/misc/keyboardManager.js";
import * as Main from "resource:///org/gnome/shell/ui/main.js";
import { PopupMenu } from "resource:///org/gnome/shell/ui/popupMenu.js";
import { SelectArea } from "resource:///org/gnome/shell/ui/screenshot.js";

const NAME = "org.aipm.ShellWindows";
const PATH = "/org/aipm/ShellWindows";
const INTERFACE = `<node><interface name="${NAME}">
    <method name="Ask"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
    <method name="SelectArea"><arg type="s" direction="out"/></method>
    <method name="SelectWindow"><arg type="s" direction="out"/></method>
    <signal name="Changed"/>
</interface></node>`;

const SHELL_ID = 1;
const Type = Meta.WindowType;
const OF_APPS = [Type.NORMAL, Type.DIALOG, Type.MODAL_DIALOG, Type.UTILITY];
const POPUPS = [Type.MENU, Type.DROPDOWN_MENU, Type.POPUP_MENU, Type.TOOLTIP, Type.COMBO, Type.OVERRIDE_OTHER];

const edges = ({ x, y, width, height }) => [x, y, width, height];

// An X11 window's frame includes the title bar that Mutter draws for it.
function contentOf(window) {
    const frame = window.get_frame_rect();
    const hasTitleBar = window.get_client_type() === Meta.WindowClientType.X11 && window.decorated;
    return hasTitleBar ? window.frame_rect_to_client_rect(frame) : frame;
}

function roleOf(window) {
    const type = window.get_window_type();
    if (POPUPS.includes(type) || window.is_override_redirect()) return "popup";
    if (type === Type.SPLASHSCREEN) return "splash";
    return OF_APPS.includes(type) ? "window" : "other";
}

const isHidden = (window) =>
    !window.showing_on_its_workspace()
    || !window.located_on_workspace(global.workspace_manager.get_active_workspace());

// A menu has no id of its own.
const appIdOf = (window) => window && (window.get_wm_class() ?? appIdOf(window.get_transient_for()));

// A window has no size until its app has drawn it.
const allWindows = () =>
    global.get_window_actors()
        .filter((actor) => !actor.is_destroyed())
        .map((actor) => actor.meta_window)
        .filter((it) => it.get_window_type() !== Type.DESKTOP && it.get_frame_rect().width > 0);

// The actors follow a change of the stacking only with the next frame, later than the focus.
function windowsFromTheBottom() {
    const all = allWindows();
    return [...all.filter(isHidden), ...global.display.sort_windows_by_stacking(all.filter((it) => !isHidden(it)))];
}

const actorAt = ([x, y]) => global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);

function windowAt(point) {
    let actor = actorAt(point);
    while (actor && !(actor instanceof Meta.WindowActor)) actor = actor.get_parent();
    return actor?.meta_window.get_id() ?? null;
}

// What agents may read of the stage, which also has prompts and the lock screen on it. Nothing in the
// accessible tree tells those apart, so these get ids there, which no screen reader speaks.
function shellParts() {
    const { panelBox, overviewGroup, uiGroup } = Main.layoutManager;
    const { statusArea } = Main.panel;
    const ownButtons = Object.values(Main.sessionMode.panel).flat().map((name) => statusArea[name]);
    const menus = uiGroup.get_children().filter((actor) => actor._delegate instanceof PopupMenu);
    const opener = (menu) => menu._delegate.sourceActor;
    const isOwn = (menu) => ownButtons.includes(opener(menu)) || overviewGroup.contains(opener(menu));
    // Another extension may show anything in the top bar, such as the clipboard.
    const otherButtons = Object.values(statusArea).filter((button) => button && !ownButtons.includes(button));
    const grabbing = global.stage.get_grab_actor();
    const openFolders = grabbing && overviewGroup.contains(grabbing) ? [grabbing] : [];
    const messages = statusArea.dateMenu?._messageList;
    return {
        part: [panelBox, overviewGroup],
        menu: menus.filter((menu) => isOwn(menu) && (messages || opener(menu) !== statusArea.dateMenu)),
        folder: openFolders,
        private: [...otherButtons, messages?._scrollView ?? messages].filter(Boolean),
        window: overviewGroup.visible ? previewsIn(overviewGroup) : [],
    };
}

const previewsIn = (actor) =>
    actor instanceof Shell.WindowPreview ? [actor] : actor.get_children().filter((it) => it.visible).flatMap(previewsIn);

function markShell(parts, prefix) {
    for (const [kind, actors] of Object.entries(parts))
        actors.forEach((actor) => actor.get_accessible().set_accessible_id(prefix && prefix + kind));
}

function describeShell(point) {
    const parts = shellParts();
    markShell(parts, "aipm-");
    const isIn = (actors, actor) => !!actor && actors.some((it) => it.contains(actor));
    const isOpenToAgents = (actor) => isIn([...parts.part, ...parts.menu], actor) && !isIn(parts.private, actor);
    const focused = Main.actionMode === Shell.ActionMode.OVERVIEW
        || (Main.actionMode === Shell.ActionMode.POPUP && isOpenToAgents(global.stage.get_grab_actor()));
    const isHit = !!point && (focused || Main.modalCount === 0) && isOpenToAgents(actorAt(point));
    const pid = new Gio.Credentials().get_unix_pid();
    const rect = [0, 0, global.stage.width, global.stage.height];
    return { surface: { id: SHELL_ID, role: "shell", title: "Top bar and overview", pid, rect, focused }, isHit };
}

function list({ point }) {
    const surfaces = windowsFromTheBottom().map((window) => ({
        id: window.get_id(),
        role: roleOf(window),
        title: window.get_title() ?? "",
        pid: window.get_pid() > 0 ? window.get_pid() : null,
        app_id: appIdOf(window),
        modal_for: window.get_window_type() === Type.MODAL_DIALOG ? window.get_transient_for()?.get_id() : null,
        parent: window.get_transient_for()?.get_id(),
        rect: edges(contentOf(window)),
        frame: edges(window.get_frame_rect()),
        focused: window.has_focus(),
        hidden: isHidden(window),
        elsewhere: isHidden(window) && window.showing_on_its_workspace(),
        maximized: window.fullscreen || (window.maximized_horizontally && window.maximized_vertically),
    }));
    const topBar = Main.layoutManager.panelBox;
    surfaces.push({ frame: edges(topBar), hidden: !topBar.visible });
    const shell = Main.sessionMode.isLocked ? null : describeShell(point);
    if (shell) surfaces.unshift(shell.surface);
    return {
        surfaces: surfaces.reverse(),
        grabbed: Main.modalCount > 0 || Main.overview.visible || Main.sessionMode.isLocked,
        hit: shell?.isHit ? SHELL_ID : point && windowAt(point),
    };
}

const questions = {
    list,
    modifiers: () => global.get_pointer()[2],
    pointer: () => global.get_pointer().slice(0, 2).map(Math.round),
    layout: () => getKeyboardManager().currentLayout?.groupIndex ?? null,
};

const now = () => global.display.get_current_time_roundtrip();

function show(window, maximized) {
    if (isHidden(window)) Main.activateWindow(window, now());
    window.unmake_fullscreen();
    // From GNOME 49 on, these take no argument.
    const both = window.set_maximize_flags ? [] : [Meta.MaximizeFlags.BOTH];
    if (maximized) window.maximize(...both);
    else window.unmaximize(...both);
}

const changes = {
    activate(window) {
        // An open menu would keep the keyboard.
        shellParts().menu.forEach((menu) => menu._delegate.close());
        Main.activateWindow(window, now());
    },
    close: (window) => window.delete(now()),
    minimize: (window) => window.minimize(),
    maximize: (window) => show(window, true),
    restore: (window) => show(window, false),
    move(window, to) {
        const [frame, content] = [window.get_frame_rect(), contentOf(window)].map(edges);
        window.move_resize_frame(true, ...[to.x, to.y, to.w, to.h].map((edge, i) => edge + frame[i] - content[i]));
    },
};

export default class ShellWindows {
    enable() {
        // On the shell's own connection, a sandboxed app that may talk to the shell would reach us.
        const { AUTHENTICATION_CLIENT, MESSAGE_BUS_CONNECTION } = Gio.DBusConnectionFlags;
        const address = Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION, null);
        this.bus = Gio.DBusConnection.new_for_address_sync(address, AUTHENTICATION_CLIENT | MESSAGE_BUS_CONNECTION, null, null);
        this.object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this.object.export(this.bus, PATH);
        this.name = Gio.bus_own_name_on_connection(this.bus, NAME, Gio.BusNameOwnerFlags.NONE, null, null);

        const changed = () => this.object.emit_signal("Changed", new GLib.Variant("()", []));
        this.followed = new Set();
        const follow = (window) => {
            this.followed.add(window);
            for (const signal of ["shown", "notify::title", "notify::minimized"]) window.connectObject(signal, changed, this);
            window.connectObject("unmanaged", () => {
                this.followed.delete(window);
                window.disconnectObject(this);
                changed();
            }, this);
        };
        global.display.list_all_windows().forEach(follow);
        global.display.connectObject("window-created", (_, window) => follow(window), "notify::focus-window", changed, this);
    }

    disable() {
        for (const source of [global.display, ...this.followed]) source.disconnectObject(this);
        markShell(shellParts(), "");
        Gio.bus_unown_name(this.name);
        this.object.unexport();
        this.bus.close_sync(null);
        this.bus = this.object = this.followed = null;
    }

    Ask(json) {
        const request = JSON.parse(json);
        if (request.do in questions) return JSON.stringify(questions[request.do](request));
        const window = allWindows().find((it) => it.get_id() === request.id);
        if (window && !Main.sessionMode.isLocked) changes[request.do](window, request);
        return "null";
    }

    SelectAreaAsync(_, invocation) {
        this.select(invocation, ({ x, y, width, height }) => `${x},${y} ${width}x${height}`);
    }

    SelectWindowAsync(_, invocation) {
        this.select(invocation, ({ x, y }) => windowAt([x, y]) ?? 0);
    }

    // Lets the person draw a rectangle, for as long as the caller waits. Escape gives no text.
    async select(invocation, describe) {
        const selector = new SelectArea();
        const giveUp = () => selector._grabHelper.ungrab();
        const caller = Gio.bus_watch_name_on_connection(this.bus, invocation.get_sender(), 0, null, giveUp);
        const area = await selector.selectAsync();
        Gio.bus_unwatch_name(caller);
        selector.hide();
        invocation.return_value(new GLib.Variant("(s)", [area ? `${describe(area)}` : ""]));
    }
}
