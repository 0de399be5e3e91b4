//! The few messages in PipeWire's binary format, SPA POD, that a video consumer needs.
//!
//! A value is its size in bytes, its type, and its body padded to eight bytes.

use crate::backend::PixelFormat;

const ID: u32 = 3;
const INT: u32 = 4;
const OBJECT: u32 = 15;
const CHOICE: u32 = 19;
const RANGE: u32 = 1;
const ENUM: u32 = 3;
const FLAGS: u32 = 4;

pub(super) const PARAM_FORMAT: u32 = 4;
const VIDEO_FORMAT: u32 = 0x2_0001;
const VIDEO_SIZE: u32 = 0x2_0003;
/// Alpha is ignored: a monitor is opaque.
const PIXEL_FORMATS: [(u32, PixelFormat); 4] = [
    (8, PixelFormat::Bgrx),
    (12, PixelFormat::Bgrx),
    (7, PixelFormat::Rgbx),
    (11, PixelFormat::Rgbx),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct VideoFormat {
    pub(super) pixels: PixelFormat,
    pub(super) width: u32,
    pub(super) height: u32,
}

/// Raw video in one of [`PIXEL_FORMATS`]. Naming no modifier keeps it out of the GPU's memory.
pub(super) fn offered_formats() -> Vec<u32> {
    let (media_type, subtype, video, raw) = (1, 2, 2, 1);
    let ids = PIXEL_FORMATS.map(|(id, _)| id);
    let formats = choice(ENUM, ID, &[&ids[..1], &ids].concat());
    let properties =
        [(media_type, value(ID, &[video])), (subtype, value(ID, &[raw])), (VIDEO_FORMAT, formats)];
    object(0x4_0003, 3, &properties)
}

/// Four buffers in shared memory, which leaves three while one is kept.
pub(super) fn wanted_buffers() -> Vec<u32> {
    let (count, data_type, memfd) = (1, 6, 1 << 2);
    let properties =
        [(count, choice(RANGE, INT, &[4, 2, 4])), (data_type, choice(FLAGS, INT, &[memfd]))];
    object(0x4_0004, 5, &properties)
}

/// Reads the body of the format that was agreed on.
pub(super) fn agreed_format(body: &[u32]) -> Option<VideoFormat> {
    let (&[id, ..], &[width, height, ..]) =
        (property(body, VIDEO_FORMAT)?, property(body, VIDEO_SIZE)?)
    else {
        return None;
    };
    let &(_, pixels) = PIXEL_FORMATS.iter().find(|(known, _)| *known == id)?;
    Some(VideoFormat { pixels, width, height })
}

/// An agreed value may still be wrapped in a choice, as its first.
fn property(object_body: &[u32], wanted: u32) -> Option<&[u32]> {
    let mut rest = object_body.get(2..)?;
    loop {
        let (&[key, _flags, size, kind], after) = rest.split_first_chunk()?;
        if key == wanted {
            return after.get(if kind == CHOICE { 4 } else { 0 }..size as usize / 4);
        }
        rest = after.get(size.div_ceil(8) as usize * 2..)?;
    }
}

fn value(kind: u32, body: &[u32]) -> Vec<u32> {
    [&[4 * body.len() as u32, kind], body, &[0][..body.len() % 2]].concat()
}

/// The first of `values` is the preferred one.
fn choice(way: u32, kind: u32, values: &[u32]) -> Vec<u32> {
    value(CHOICE, &[&[way, 0, 4, kind], values].concat())
}

fn object(kind: u32, id: u32, properties: &[(u32, Vec<u32>)]) -> Vec<u32> {
    let properties = properties.iter().flat_map(|(key, value)| [&[*key, 0], &value[..]].concat());
    value(OBJECT, &[kind, id].into_iter().chain(properties).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_read_plain_or_as_a_choice_and_never_past_its_end() {
        const RECTANGLE: u32 = 10;
        let size = (VIDEO_SIZE, value(RECTANGLE, &[1920, 1080]));
        let expected = VideoFormat { pixels: PixelFormat::Rgbx, width: 1920, height: 1080 };
        for pixels in [value(ID, &[7]), choice(0, ID, &[7])] {
            let format = object(0x4_0003, PARAM_FORMAT, &[(VIDEO_FORMAT, pixels), size.clone()]);
            assert_eq!(agreed_format(&format[2..]), Some(expected));
            assert!((2..format.len()).all(|end| agreed_format(&format[2..end]).is_none()));
        }
    }
}
