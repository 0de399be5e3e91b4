//! One copy of an output, and the shared memory that copies use.

use std::{
    os::fd::AsFd,
    sync::{Arc, Mutex},
};

use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum,
    protocol::{wl_buffer::WlBuffer, wl_shm_pool::WlShmPool},
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1,
};

use super::{
    client::{Client, Copier, State},
    image_copy,
    layout::{Output, OutputImage},
    progress::{Offer, Progress, Status, pixel_format},
};
use crate::{
    Error, ErrorKind, Rect, Result,
    backend::{Frame, PixelFormat, shm::SharedMemory},
    lock,
};

const MAX_SPARE_POOLS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum When {
    NextFrame,
    /// At the first frame after something was drawn on the output.
    Damaged,
}

/// Destroys the compositor's side of a request when it is dropped.
enum FrameRequest {
    Screencopy(ZwlrScreencopyFrameV1),
    ImageCopy { frame: image_copy::Frame, _session: Arc<image_copy::Session> },
}

impl FrameRequest {
    /// Asks what buffer a copy of at least `wanted` needs, and gives the extent that it will have.
    fn open(
        client: &mut Client,
        (output, wanted): (Output, Rect),
        when: When,
        progress: &Arc<Mutex<Progress>>,
    ) -> Result<Option<(Self, Rect, Offer)>> {
        let (Some(proxy), handle) = (client.proxy(output).cloned(), client.handle()) else {
            return Ok(None);
        };
        match client.copier()?.1 {
            Copier::Screencopy(manager) => {
                let (extent, data) =
                    (output.extent_for(wanted, client.is_hyprland()), progress.clone());
                let request = Self::Screencopy(if extent == output.rect {
                    manager.capture_output(0, &proxy, &handle, data)
                } else {
                    let Rect { x, y, w, h } = extent.relative_to(output.rect);
                    manager
                        .capture_output_region(0, &proxy, x, y, w as i32, h as i32, &handle, data)
                });
                client.wait_until(|| {
                    let progress = lock(progress);
                    progress.offer.is_some() || progress.status == Status::Failed
                })?;
                Ok(lock(progress).offer.map(|offer| (request, extent, offer)))
            }
            Copier::ImageCopy(sources, manager) => {
                let (sources, manager) = (sources.clone(), manager.clone());
                let start = || image_copy::Session::start((&sources, &manager), &proxy, &handle);
                let session = match when {
                    When::NextFrame => Some(Arc::new(start())),
                    When::Damaged => client.watch_session(output, start),
                };
                let Some(session) = session else { return Ok(None) };
                client.wait_until(|| session.offer().is_some() || session.is_stopped())?;
                Ok(session.offer().map(|offer| {
                    let frame = session.frame(progress.clone(), &handle);
                    (Self::ImageCopy { frame, _session: session }, output.rect, offer)
                }))
            }
        }
    }

    fn copy_into(&self, buffer: &WlBuffer, (width, height): (i32, i32), when: When) {
        match (self, when) {
            (Self::Screencopy(frame), When::NextFrame) => frame.copy(buffer),
            (Self::Screencopy(frame), When::Damaged) => frame.copy_with_damage(buffer),
            (Self::ImageCopy { frame, .. }, _) => {
                frame.attach_buffer(buffer);
                // It holds nothing of the last frame.
                frame.damage_buffer(0, 0, width, height);
                frame.capture();
            }
        }
    }
}

impl Drop for FrameRequest {
    fn drop(&mut self) {
        match self {
            Self::Screencopy(frame) => frame.destroy(),
            Self::ImageCopy { frame, .. } => frame.destroy(),
        }
    }
}

pub(super) struct Screencopy {
    pub(super) output: Output,
    pub(super) extent: Rect,
    request: FrameRequest,
    progress: Arc<Mutex<Progress>>,
    offer: Offer,
    format: PixelFormat,
    buffer: WlBuffer,
    pool: Pool,
}

impl Screencopy {
    /// Asks for at least `wanted` of `output`. `None` if the output is off or has just gone.
    pub(super) fn start(
        client: &mut Client,
        pools: &mut Pools,
        output: Output,
        wanted: Rect,
        when: When,
    ) -> Result<Option<Self>> {
        let (handle, progress) = (client.handle(), Arc::default());
        let opened = FrameRequest::open(client, (output, wanted), when, &progress)?;
        let Some((request, extent, offer)) = opened else { return Ok(None) };

        let (wire_format, format) = pixel_format(offer.format)?;
        let Offer { width, height, stride, .. } = offer;
        let pool = pools.take(client, stride as usize * height as usize)?;
        let [width, height, stride] = [width, height, stride].map(u32::cast_signed);
        let buffer = pool.proxy.create_buffer(0, width, height, stride, wire_format, &handle, ());
        request.copy_into(&buffer, (width, height), when);
        Ok(Some(Self { output, extent, request, progress, offer, format, buffer, pool }))
    }

    /// The output as this copy shows it.
    fn copied_output(&self) -> Output {
        let size = (self.offer.width, self.offer.height);
        match lock(&self.progress).orientation {
            Some(orientation) => Output { mode: size, orientation, ..self.output },
            None => self.output.copied_as(size),
        }
    }

    pub(super) fn status(&self) -> Status {
        lock(&self.progress).status
    }

    pub(super) fn shows(&self, output: Output, part: Rect) -> bool {
        self.output == output && self.extent.contains(part)
    }

    /// Whether the damage that came with this copy may touch `area`.
    pub(super) fn is_damaged_in(&self, area: Rect) -> bool {
        let Some(part) = area.intersect(self.output.rect) else { return false };
        let output = self.copied_output();
        let (pixels, copied) = (output.pixels_of(part), output.pixels_of(self.extent));
        let buffer = Rect { x: 0, y: 0, ..copied };
        // wlroots measures damage from the output's corner, and others from the copy's.
        let touches = |&damage: &Rect| {
            damage.overlaps(pixels)
                || buffer.contains(damage) && damage.placed_in(copied).overlaps(pixels)
        };
        let damage = &lock(&self.progress).damage;
        damage.is_empty() || damage.iter().any(touches)
    }

    pub(super) fn image(&self) -> Result<OutputImage<'_>> {
        let Offer { width, height, stride, .. } = self.offer;
        let pixels = self.pool.memory.bytes();
        let frame = Frame::with_stride(pixels, self.format, width, height, stride as usize)?;
        let mut orientation = self.copied_output().orientation;
        orientation.inverted ^= lock(&self.progress).inverted;
        Ok(OutputImage { extent: self.extent, frame, orientation })
    }
}

struct Pool {
    memory: SharedMemory,
    proxy: WlShmPool,
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.proxy.destroy();
    }
}

/// Shared memory is reused, because faulting in new pages costs more than the copy.
#[derive(Default)]
pub(super) struct Pools {
    spare: Vec<Pool>,
    used: Vec<Pool>,
    /// The compositor may still write to one of the used pools.
    interrupted: bool,
}

impl Pools {
    fn take(&mut self, client: &Client, size: usize) -> Result<Pool> {
        let mut pool = match self.spare.iter().position(|pool| pool.memory.size() >= size) {
            Some(index) => self.spare.remove(index),
            None => {
                let memory = SharedMemory::new(size).map_err(|error| {
                    let message = format!("no shared memory for a frame: {error}");
                    Error::new(ErrorKind::CaptureFailed, message)
                })?;
                let (shm, _) = client.copier()?;
                let proxy = shm.create_pool(memory.as_fd(), size as i32, &client.handle(), ());
                Pool { memory, proxy }
            }
        };
        pool.memory.mark_used(size);
        Ok(pool)
    }

    pub(super) fn release(&mut self, copy: Screencopy) {
        self.interrupted |= copy.status() == Status::Pending;
        drop(copy.request);
        copy.buffer.destroy();
        self.used.push(copy.pool);
    }

    /// Erases the frames in the pools that were given back.
    pub(super) fn wipe(&mut self, client: &mut Client) -> Result<()> {
        if std::mem::take(&mut self.interrupted) {
            client.sync()?;
        }
        self.used.iter_mut().for_each(|pool| pool.memory.wipe());
        self.spare.append(&mut self.used);
        // The smallest that fits is taken, and the smallest are the first to go.
        self.spare.sort_by_key(|pool| pool.memory.size());
        self.spare.drain(..self.spare.len().saturating_sub(MAX_SPARE_POOLS));
        Ok(())
    }
}

impl Dispatch<ZwlrScreencopyFrameV1, Arc<Mutex<Progress>>> for State {
    fn event(
        _: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: Event,
        progress: &Arc<Mutex<Progress>>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let mut progress = lock(progress);
        match event {
            Event::Buffer { format, width, height, stride } => {
                progress.offer.get_or_insert(Offer { format, width, height, stride });
            }
            Event::Flags { flags: WEnum::Value(flags) } => {
                progress.inverted = flags.contains(Flags::YInvert);
            }
            Event::Damage { x, y, width, height } => {
                progress.damage.push(Rect::new(x.cast_signed(), y.cast_signed(), width, height));
            }
            Event::Ready { .. } => progress.status = Status::Ready,
            Event::Failed => progress.status = Status::Failed,
            _ => {}
        }
    }
}
