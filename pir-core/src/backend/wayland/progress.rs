//! What a compositor says about a copy, by either protocol.

use wayland_client::{
    WEnum,
    protocol::{wl_output::Transform, wl_shm::Format},
};

use super::layout::Orientation;
use crate::{Error, ErrorKind, Rect, Result, backend::PixelFormat};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    #[default]
    Pending,
    Ready,
    Failed,
}

/// What the compositor has said about a request.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) offer: Option<Offer>,
    pub(super) inverted: bool,
    /// Of the buffer, where the protocol tells.
    pub(super) orientation: Option<Orientation>,
    pub(super) damage: Vec<Rect>,
    pub(super) status: Status,
}

#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub(super) format: WEnum<Format>,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) stride: u32,
}

pub(super) fn pixel_format(offered: WEnum<Format>) -> Result<(Format, PixelFormat)> {
    let known = |format| {
        Some(match format {
            Format::Xrgb8888 | Format::Argb8888 => PixelFormat::Bgrx,
            Format::Xbgr8888 | Format::Abgr8888 => PixelFormat::Rgbx,
            Format::Bgr888 => PixelFormat::Rgb,
            Format::Rgb888 => PixelFormat::Bgr,
            Format::Xrgb2101010 | Format::Argb2101010 => PixelFormat::Xrgb2101010,
            Format::Xbgr2101010 | Format::Abgr2101010 => PixelFormat::Xbgr2101010,
            Format::Rgb565 => PixelFormat::Rgb565,
            _ => return None,
        })
    };
    offered.into_result().ok().and_then(|format| Some((format, known(format)?))).ok_or_else(|| {
        let message = format!("the compositor's pixel format is not supported: {offered:?}");
        Error::new(ErrorKind::Unsupported, message)
    })
}

pub(super) fn orientation(transform: Transform) -> Orientation {
    let (transposed, mirrored, inverted) = match transform {
        Transform::_90 => (true, false, true),
        Transform::_180 => (false, true, true),
        Transform::_270 => (true, true, false),
        Transform::Flipped => (false, true, false),
        Transform::Flipped90 => (true, false, false),
        Transform::Flipped180 => (false, false, true),
        Transform::Flipped270 => (true, true, true),
        _ => (false, false, false),
    };
    Orientation { transposed, mirrored, inverted }
}
