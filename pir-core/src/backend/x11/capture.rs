use std::{
    os::fd::AsFd,
    time::{Duration, Instant},
};

use desktop_session::x11::Connection;
use x11rb::{
    connection::Connection as _,
    protocol::{
        randr::{self, ConnectionExt as _},
        shm::{ConnectionExt as _, Seg},
        xproto::{ConnectionExt as _, ImageFormat, ImageOrder, Setup, Window},
    },
};

use super::{error::RequestError, extensions::Extensions};
use crate::{
    Error, ErrorKind, Rect,
    backend::{Frame, Grid, PixelFormat, Request, shm::SharedMemory},
};

/// The frame is erased a little later, so that erasing does not delay the reply to the caller.
const WIPE_DELAY: Duration = Duration::from_millis(2);

/// How the server lays out pixels, and the memory that it puts them in.
pub(super) struct Capturer {
    /// With the multiple of bytes that rows are padded to.
    format: Option<(PixelFormat, usize)>,
    can_share: bool,
    shared: Option<(Seg, SharedMemory)>,
    wipe_at: Option<Instant>,
}

impl Capturer {
    pub(super) fn new(setup: &Setup, screen: usize, can_share: bool) -> Self {
        Self { format: pixel_format(setup, screen), can_share, shared: None, wipe_at: None }
    }

    pub(super) fn wipe_soon(&mut self) {
        self.wipe_at.get_or_insert(Instant::now() + WIPE_DELAY);
    }

    /// Erases the last frame if it is time to, and otherwise says when it will be.
    pub(super) fn wipe_when_due(&mut self) -> Option<Instant> {
        if self.wipe_at.take_if(|due| *due <= Instant::now()).is_some()
            && let Some((_, memory)) = &mut self.shared
        {
            memory.wipe();
        }
        self.wipe_at
    }

    /// A segment of at least `size` bytes, or `None` if the server cannot share memory with us.
    fn segment(
        &mut self,
        connection: &Connection,
        size: usize,
    ) -> Result<Option<&mut (Seg, SharedMemory)>, RequestError> {
        if let Some((small, _)) = self.shared.take_if(|(_, memory)| memory.size() < size) {
            connection.shm_detach(small)?;
        }
        if self.can_share
            && self.shared.is_none()
            && let Ok(memory) = SharedMemory::new(size)
            && let Ok(descriptor) = memory.as_fd().try_clone_to_owned()
        {
            let segment = connection.generate_id()?;
            // A socket that is forwarded looks local, but drops the descriptor.
            self.can_share = connection.shm_attach_fd(segment, descriptor, false)?.check().is_ok();
            self.shared = self.can_share.then_some((segment, memory));
        }
        Ok(self.shared.as_mut())
    }
}

fn pixel_format(setup: &Setup, screen: usize) -> Option<(PixelFormat, usize)> {
    let screen = setup.roots.get(screen)?;
    let layout = setup.pixmap_formats.iter().find(|format| format.depth == screen.root_depth)?;
    let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
    let visual = visuals.find(|visual| visual.visual_id == screen.root_visual)?;
    let format = match (layout.bits_per_pixel, visual.red_mask) {
        _ if setup.image_byte_order != ImageOrder::LSB_FIRST => return None,
        (32, 0xff_0000) => PixelFormat::Bgrx,
        (32, 0xff) => PixelFormat::Rgbx,
        (32, 0x3ff0_0000) => PixelFormat::Xrgb2101010,
        (32, 0x3ff) => PixelFormat::Xbgr2101010,
        (24, 0xff_0000) => PixelFormat::Bgr,
        (16, 0xf800) => PixelFormat::Rgb565,
        _ => return None,
    };
    Some((format, usize::from(layout.scanline_pad / 8).max(1)))
}

pub(super) struct Server {
    pub(super) connection: Connection,
    pub(super) root: Window,
    pub(super) extensions: Extensions,
    pub(super) capturer: Capturer,
    /// The subscription to drawing on the root window, while anybody watches.
    pub(super) damage: Option<u32>,
}

impl Server {
    pub(super) fn read_screen(&mut self, request: Request) -> Result<Grid, RequestError> {
        self.extensions.refuse_xwayland()?;
        let (format, padding) = self.capturer.format.ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "the X server's pixel format is not supported")
        })?;
        let area = request.area;
        let mut reducer = request.reducer(area.w, area.h)?;
        let outputs = self.outputs()?;
        let parts = outputs.iter().filter_map(|output| output.intersect(area));
        let part =
            parts.reduce(Rect::union).ok_or_else(|| request.off_screen(outputs.into_iter()))?;

        let stride = (part.w as usize * format.bytes()).next_multiple_of(padding);
        let size = stride * part.h as usize;
        // The part lies on the root window, whose coordinates have 16 bits.
        let (x, y, w, h) = (part.x as i16, part.y as i16, part.w as u16, part.h as u16);
        let (connection, root, layout) = (&self.connection, self.root, ImageFormat::Z_PIXMAP);
        self.forget_damage()?;
        let sent;
        let pixels = match self.capturer.segment(connection, size)? {
            Some((segment, memory)) => {
                memory.mark_used(size);
                connection
                    .shm_get_image(root, x, y, w, h, !0, layout.into(), *segment, 0)?
                    .reply()?;
                memory.bytes()
            }
            None => {
                sent = connection.get_image(layout, root, x, y, w, h, !0)?.reply()?;
                &sent.data
            }
        };
        let corner = part.relative_to(area);
        let frame = Frame::with_stride(pixels, format, part.w, part.h, stride)?;
        reducer.add(corner.x.into(), corner.y.into(), &frame);
        Ok(reducer.finish())
    }

    /// The parts of the root window that a monitor is showing.
    fn outputs(&self) -> Result<Vec<Rect>, RequestError> {
        let Self { connection, extensions, root, .. } = self;
        let geometry = connection.get_geometry(*root)?;
        let monitors = extensions.monitors.then(|| connection.randr_get_monitors(*root, true));

        let geometry = geometry.reply()?;
        let screen = Rect::new(0, 0, geometry.width.into(), geometry.height.into());
        let monitors = match monitors {
            Some(monitors) => monitors?.reply()?.monitors,
            None => Vec::new(),
        };
        if monitors.is_empty() && self.has_connected_output()? {
            return Err(Error::new(ErrorKind::NotVisible, "the screen is switched off").into());
        }
        // A virtual server may have no monitor at all.
        if monitors.is_empty() {
            return Ok(vec![screen]);
        }
        let rects = monitors
            .iter()
            .map(|m| Rect::new(m.x.into(), m.y.into(), m.width.into(), m.height.into()));
        Ok(rects.filter_map(|monitor| monitor.intersect(screen)).collect())
    }

    fn has_connected_output(&self) -> Result<bool, RequestError> {
        if !self.extensions.monitors {
            return Ok(false);
        }
        let resources = self.connection.randr_get_screen_resources_current(self.root)?.reply()?;
        for output in resources.outputs {
            let info = self.connection.randr_get_output_info(output, resources.config_timestamp)?;
            if info.reply()?.connection == randr::Connection::CONNECTED {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
