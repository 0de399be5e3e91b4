// Lets the person drag a rectangle on any screen, and prints it as `x,y wxh` in the coordinates of
// `screencapture -R`. Escape or a right click cancels, with status 1. It never reads the screen.

import AppKit

/// A dimmed sheet over one screen. A borderless window takes no keys unless it says that it can.
final class Sheet: NSWindow {
    override var canBecomeKey: Bool { true }
}

final class SheetView: NSView {
    /// The rectangle so far, in AppKit's global coordinates.
    var selection: NSRect? { didSet { needsDisplay = true } }

    override func acceptsFirstMouse(for event: NSEvent?) -> Bool { true }

    override func resetCursorRects() { addCursorRect(bounds, cursor: .crosshair) }

    override func draw(_ dirtyRect: NSRect) {
        NSColor(white: 0, alpha: 0.3).setFill()
        bounds.fill(using: .copy)
        guard let selection, let window else { return }
        let hole = window.convertFromScreen(selection)
        NSColor.clear.setFill()
        hole.fill(using: .copy)
        NSColor.white.setFill()
        hole.frame(withWidth: 1)
    }
}

final class Picker: NSObject, NSApplicationDelegate {
    private let escapeKey: UInt16 = 53
    private var sheets: [Sheet] = []
    private var start: NSPoint?

    func applicationDidFinishLaunching(_ notification: Notification) {
        sheets = NSScreen.screens.map { screen in
            let sheet = Sheet(contentRect: screen.frame, styleMask: .borderless, backing: .buffered, defer: false)
            sheet.level = .screenSaver
            sheet.collectionBehavior = [.canJoinAllSpaces, .fullScreenAuxiliary]
            sheet.isOpaque = false
            sheet.backgroundColor = .clear
            sheet.ignoresMouseEvents = false
            sheet.contentView = SheetView()
            sheet.makeKeyAndOrderFront(nil)
            return sheet
        }
        let kinds: NSEvent.EventTypeMask = [.leftMouseDown, .leftMouseDragged, .leftMouseUp, .rightMouseDown, .keyDown]
        _ = NSEvent.addLocalMonitorForEvents(matching: kinds) { event in
            self.handle(event)
            return nil
        }
        NSApp.activate(ignoringOtherApps: true)
    }

    private func handle(_ event: NSEvent) {
        switch event.type {
        case .leftMouseDown:
            start = NSEvent.mouseLocation
        case .leftMouseDragged:
            show(dragged())
        case .leftMouseUp:
            // A click without a drag selects nothing, and the person can try again.
            if let rect = dragged(), rect.width > 1, rect.height > 1 { finish(rect) }
            start = nil
            show(nil)
        case .keyDown where event.keyCode != escapeKey:
            break
        default:
            FileHandle.standardError.write(Data("selection cancelled\n".utf8))
            exit(1)
        }
    }

    private func dragged() -> NSRect? {
        guard let start else { return nil }
        let end = NSEvent.mouseLocation
        return NSRect(x: start.x, y: start.y, width: end.x - start.x, height: end.y - start.y).standardized.integral
    }

    private func show(_ selection: NSRect?) {
        for sheet in sheets { (sheet.contentView as? SheetView)?.selection = selection }
    }

    /// AppKit measures up from the bottom of the first screen, and screencapture down from its top.
    private func finish(_ rect: NSRect) -> Never {
        let top = (NSScreen.screens.first?.frame.maxY ?? 0) - rect.maxY
        print("\(Int(rect.minX)),\(Int(top)) \(Int(rect.width))x\(Int(rect.height))")
        exit(0)
    }
}

let picker = Picker()
NSApplication.shared.setActivationPolicy(.accessory)
NSApplication.shared.delegate = picker
NSApplication.shared.run()
