//! A real window on Windows or Wine: drawn, watched, moved and covered.
//!
//! It draws on the current desktop, so it runs only by name: `cargo test --test win32`.

#![cfg(windows)]
#![allow(unsafe_code, clippy::unwrap_used, reason = "a test that calls Win32")]

use std::{
    ptr::{null, null_mut},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use pir_core::{ErrorKind, Rect, Region, Sensor, Settings, Since, Visibility, Wait};
use windows_sys::Win32::{
    Foundation::HWND,
    Graphics::Gdi::{CreateSolidBrush, GetDC, GetPixel, InvalidateRect, ReleaseDC},
    UI::WindowsAndMessaging::*,
};

/// A borderless window of one colour, with a thread for its messages.
struct Window(usize);

impl Window {
    fn open(class: &str, Rect { x, y, w, h }: Rect, colour: u32) -> Self {
        let class: Vec<u16> = class.encode_utf16().chain([0]).collect();
        let (opened, handle) = mpsc::channel();
        // SAFETY: `class` outlives the window, and every other pointer is null or to a local.
        thread::spawn(move || unsafe {
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(DefWindowProcW),
                lpszClassName: class.as_ptr(),
                hbrBackground: CreateSolidBrush(colour),
                ..Default::default()
            });
            let (name, style, none) = (class.as_ptr(), WS_POPUP | WS_VISIBLE, null_mut());
            let (w, h) = (w as i32, h as i32);
            let window = CreateWindowExW(
                WS_EX_TOPMOST,
                name,
                name,
                style,
                x,
                y,
                w,
                h,
                none,
                none,
                none,
                null(),
            );
            opened.send(window as usize).unwrap();
            let mut message = MSG::default();
            while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
                DispatchMessageW(&message);
            }
        });
        Self(handle.recv().unwrap())
    }

    fn paint(&self, colour: u32) {
        // SAFETY: both calls only read the handle.
        unsafe {
            SetClassLongPtrW(self.0 as HWND, GCLP_HBRBACKGROUND, CreateSolidBrush(colour) as isize);
            InvalidateRect(self.0 as HWND, null(), 1);
        }
    }

    fn move_to(&self, x: i32, y: i32) {
        let flags = SWP_NOSIZE | SWP_NOZORDER;
        // SAFETY: it only reads the handle.
        assert_ne!(unsafe { SetWindowPos(self.0 as HWND, null_mut(), x, y, 0, 0, flags) }, 0);
    }

    fn close(&self) {
        // SAFETY: the message carries no pointer.
        unsafe { SendMessageW(self.0 as HWND, WM_CLOSE, 0, 0) };
    }
}

/// Waits until both far corners of `rect` show `colour`: Windows paints in its own time.
fn until_shown(Rect { x, y, w, h }: Rect, colour: u32) {
    let started = Instant::now();
    // SAFETY: the screen's context is released after its last use.
    let pixel = |(x, y)| unsafe {
        let screen = GetDC(null_mut());
        let pixel = GetPixel(screen, x, y);
        ReleaseDC(null_mut(), screen);
        pixel
    };
    while [(x, y), (x + w as i32 - 1, y + h as i32 - 1)].map(pixel) != [colour; 2] {
        assert!(started.elapsed() < Duration::from_secs(120), "the window is not painted");
        thread::sleep(Duration::from_millis(20));
    }
}

#[tokio::test]
async fn a_window_is_drawn_watched_moved_covered_and_closed() {
    const GREEN: u32 = 0x00_ff_00;
    const YELLOW: u32 = 0x00_ff_ff;

    let sensor = Sensor::new(Settings::default()).unwrap();
    assert_eq!(sensor.setup().await.backend.as_deref(), Some("gdi"));
    let place = Rect::new(100, 120, 200, 100);
    sensor.define("place", place).unwrap();
    sensor.sample("place").await.unwrap();
    let since_last = Wait::default().since(Since::Last);
    let wait = async |name| sensor.wait_for_change(name, since_last.clone()).await.unwrap();

    let window = Window::open("watched", place, GREEN);
    until_shown(place, GREEN);
    assert!(wait("place").await.changed);
    let region = Region::window((window.0 as u64).into());
    assert_eq!(sensor.define_and_locate("window", region).await.unwrap().area, Some(place));
    sensor.sample("window").await.unwrap();

    window.paint(YELLOW);
    until_shown(place, YELLOW);
    let peak = wait("window").await.vs_baseline.unwrap().peak;
    assert!((peak - (1.0f64 / 3.0).sqrt()).abs() < 1e-6, "one channel of three, not {peak}");

    sensor.sample("place").await.unwrap();
    window.move_to(500, 300);
    until_shown(Rect { x: 500, y: 300, ..place }, YELLOW);
    assert!(wait("place").await.changed, "the window has left its old place");
    let moved = sensor.sample("window").await.unwrap();
    assert_eq!((moved.geometry.x, moved.vs_previous.unwrap().peak), (500, 0.0));

    let _cover = Window::open("cover", Rect::new(600, 300, 200, 100), GREEN);
    let covered = wait("window").await.report;
    assert_eq!((covered.occluded, covered.occlusion.unwrap().covered_fraction), (true, 0.5));

    // SAFETY: it only reads the handle.
    unsafe { ShowWindow(window.0 as HWND, SW_HIDE) };
    let hidden = wait("window").await.report;
    assert_eq!((hidden.occluded, hidden.occlusion.unwrap().state), (true, Visibility::Hidden));

    window.close();
    assert_eq!(sensor.sample("window").await.unwrap_err().kind(), ErrorKind::WindowGone);

    sensor.define("nowhere", Region::rect(-30_000, -30_000, 10, 10)).unwrap();
    assert_eq!(sensor.sample("nowhere").await.unwrap_err().kind(), ErrorKind::NotVisible);
}
