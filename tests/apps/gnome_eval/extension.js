// Evaluates the tests' expressions. The shell's own Eval needs its unsafe mode, which would also
// open to the code under test what a real desktop refuses it.

import Clutter from 'gi://Clutter';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import {getKeyboardManager} from 'resource:///org/gnome/shell/misc/keyboardManager.js';
import {getInputSourceManager} from 'resource:///org/gnome/shell/ui/status/keyboard.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

const INTERFACE = `<node><interface name="e2e.Shell"><method name="Eval">
    <arg type="s" direction="in"/><arg type="s" direction="out"/>
</method></interface></node>`;

const windows = () => global.display.list_all_windows().filter(it => !it.is_override_redirect() && it.get_frame_rect().width > 0 && it.get_compositor_private());
const idOf = window => window.get_id();
const byId = id => windows().find(it => idOf(it) === id);

const inputSources = () => getInputSourceManager().inputSources;
const currentLayout = () => getKeyboardManager().currentLayout.id;
const handles = new Set();
const stopSharing = () => [...handles].forEach(handle => handle.stop());
const devices = {};

function plugIn() {
    const seat = global.stage.context.get_backend().get_default_seat();
    devices.mouse ??= seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
    devices.keyboard ??= seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
}

// Resolves once the pointer is there.
function moveMouse(x, y) {
    devices.mouse.notify_absolute_motion(0, x, y);
    return new Promise(resolve => GLib.timeout_add(GLib.PRIORITY_LOW, 10, () => {
        const [atX, atY] = global.get_pointer();
        const isThere = atX === x && atY === y;
        if (isThere) resolve();
        return !isThere;
    }));
}

export default class {
    enable() {
        this.service = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this.service.export(Gio.DBus.session, '/e2e');
        global.backend.get_remote_access_controller().connect('new-handle', (_, handle) => {
            handles.add(handle);
            handle.connect('stopped', () => handles.delete(handle));
        });
        // Each new minute would be a change of the screen.
        Main.panel.statusArea.dateMenu.label_actor.opacity = 0;
        // On the overview, where the shell would start, no window has the focus.
        const announce = () => {
            Main.overview.hide();
            console.log(`e2e-ready ${GLib.getenv('DISPLAY')} ${GLib.getenv('XAUTHORITY')}`);
        };
        if (Main.layoutManager._startingUp) Main.layoutManager.connect('startup-complete', announce);
        else announce();
    }

    disable() {
        this.service.unexport();
    }

    async EvalAsync([expression], invocation) {
        let reply;
        try {
            reply = JSON.stringify({value: await eval(expression)});
        } catch (error) {
            reply = JSON.stringify({error: `${error}`});
        }
        invocation.return_value(new GLib.Variant('(s)', [reply]));
    }
}
