//! Sessions and frames of `ext-image-copy-capture`, which copies only whole outputs.
//!
//! A session's first frame comes at once, and each later one when something was drawn.

use std::sync::{Arc, Mutex};

use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum,
    protocol::{wl_output::WlOutput, wl_shm::Format},
};
use wayland_protocols::ext::image_copy_capture::v1::client::{
    ext_image_copy_capture_frame_v1 as frame, ext_image_copy_capture_manager_v1::Options,
    ext_image_copy_capture_session_v1 as session,
};
pub(super) use wayland_protocols::ext::{
    image_capture_source::v1::client::{
        ext_image_capture_source_v1::ExtImageCaptureSourceV1 as Source,
        ext_output_image_capture_source_manager_v1::ExtOutputImageCaptureSourceManagerV1 as Sources,
    },
    image_copy_capture::v1::client::{
        ext_image_copy_capture_frame_v1::ExtImageCopyCaptureFrameV1 as Frame,
        ext_image_copy_capture_manager_v1::ExtImageCopyCaptureManagerV1 as Manager,
        ext_image_copy_capture_session_v1::ExtImageCopyCaptureSessionV1 as SessionProxy,
    },
};

use super::progress::{Offer, Progress, Status, orientation, pixel_format};
use crate::{Rect, lock};

/// Dropping it ends the session, and the desktop's indicator goes off.
pub(super) struct Session {
    proxy: SessionProxy,
    source: Source,
    buffers: Arc<Mutex<Buffers>>,
}

/// What the compositor can copy into.
#[derive(Default)]
pub(super) struct Buffers {
    size: (u32, u32),
    /// Of a description that is still coming in.
    formats: Vec<WEnum<Format>>,
    offer: Option<Offer>,
    is_stopped: bool,
}

impl Session {
    pub(super) fn start<State>(
        (sources, manager): (&Sources, &Manager),
        output: &WlOutput,
        handle: &QueueHandle<State>,
    ) -> Self
    where
        State: Dispatch<Source, ()> + Dispatch<SessionProxy, Arc<Mutex<Buffers>>> + 'static,
    {
        let (source, buffers) = (sources.create_source(output, handle, ()), Arc::default());
        let proxy = manager.create_session(&source, Options::empty(), handle, Arc::clone(&buffers));
        Self { proxy, source, buffers }
    }

    pub(super) fn offer(&self) -> Option<Offer> {
        lock(&self.buffers).offer
    }

    pub(super) fn is_stopped(&self) -> bool {
        lock(&self.buffers).is_stopped
    }

    /// The frame before it must have finished, or been destroyed.
    pub(super) fn frame<State: Dispatch<Frame, Arc<Mutex<Progress>>> + 'static>(
        &self,
        progress: Arc<Mutex<Progress>>,
        handle: &QueueHandle<State>,
    ) -> Frame {
        self.proxy.create_frame(handle, progress)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.proxy.destroy();
        self.source.destroy();
    }
}

impl<State> Dispatch<SessionProxy, Arc<Mutex<Buffers>>, State> for Session
where
    State: Dispatch<SessionProxy, Arc<Mutex<Buffers>>>,
{
    fn event(
        _: &mut State,
        _: &SessionProxy,
        event: session::Event,
        buffers: &Arc<Mutex<Buffers>>,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        let mut buffers = lock(buffers);
        match event {
            session::Event::BufferSize { width, height } => buffers.size = (width, height),
            session::Event::ShmFormat { format } => buffers.formats.push(format),
            session::Event::Done => {
                let (formats, (width, height)) =
                    (std::mem::take(&mut buffers.formats), buffers.size);
                let known = formats.iter().find(|&&format| pixel_format(format).is_ok());
                buffers.offer = known.or(formats.first()).map(|&format| {
                    let bytes = pixel_format(format).map_or(0, |(_, known)| known.bytes());
                    Offer { format, width, height, stride: width.saturating_mul(bytes as u32) }
                });
                buffers.is_stopped |= formats.is_empty();
            }
            session::Event::Stopped => (buffers.offer, buffers.is_stopped) = (None, true),
            _ => {}
        }
    }
}

impl<State> Dispatch<Frame, Arc<Mutex<Progress>>, State> for Session
where
    State: Dispatch<Frame, Arc<Mutex<Progress>>>,
{
    fn event(
        _: &mut State,
        frame: &Frame,
        event: frame::Event,
        progress: &Arc<Mutex<Progress>>,
        _: &Connection,
        _: &QueueHandle<State>,
    ) {
        let mut progress = lock(progress);
        match event {
            frame::Event::Transform { transform: WEnum::Value(transform) } => {
                progress.orientation = Some(orientation(transform));
            }
            frame::Event::Damage { x, y, width, height } => {
                progress.damage.push(Rect::new(x, y, width.unsigned_abs(), height.unsigned_abs()));
            }
            frame::Event::Ready => progress.status = Status::Ready,
            frame::Event::Failed { .. } => progress.status = Status::Failed,
            _ => {}
        }
        // Its pixels may be kept while the session's next frame is asked for.
        if progress.status != Status::Pending {
            frame.destroy();
        }
    }
}
