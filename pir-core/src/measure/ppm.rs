//! A streaming reader of binary PPM, which reduces rows as they arrive and keeps none.

use nom::{
    IResult, Parser,
    branch::alt,
    bytes::streaming::{tag, take_till, take_while1},
    character::streaming::{one_of, u32},
    combinator::value,
    multi::many1_count,
    sequence::preceded,
};

use super::{Frame, Grid, Masks, PixelFormat, Reducer, reduce::check_pixels};
use crate::{Error, ErrorKind, Rect, Result};

const WHITESPACE: &[u8] = b" \t\r\n\x0b\x0c";
const MAX_HEADER: usize = 64 << 10;
/// Bounds the one row that may have to be buffered.
const MAX_WIDTH: u32 = 1 << 20;
/// Some tools end with a newline or two, which is harmless. An endless stream is not.
const MAX_TRAILER: usize = 64 << 10;

/// The part of an image to keep, in units of which the whole image has `whole`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crop {
    pub(crate) part: Rect,
    pub(crate) whole: (u32, u32),
}

pub(crate) struct PpmReader {
    max_cells: u32,
    masks: Masks,
    crop: Option<Crop>,
    /// An unfinished header or row.
    pending: Vec<u8>,
    body: Option<Body>,
}

impl PpmReader {
    pub(crate) fn new(max_cells: u32, crop: Option<Crop>) -> Self {
        Self { max_cells, masks: Masks::default(), crop, pending: Vec::new(), body: None }
    }

    pub(crate) fn with_masks(self, masks: &Masks) -> Self {
        Self { masks: *masks, ..self }
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(body) = &mut self.body {
            return body.feed(&mut self.pending, bytes);
        }
        let (head, tail) = bytes.split_at(bytes.len().min(MAX_HEADER - self.pending.len()));
        self.pending.extend_from_slice(head);
        match header(&self.pending) {
            Ok((rest, header)) => {
                let rest = rest.to_vec();
                self.pending.clear();
                let body = Body::new(header, self.max_cells, self.crop)?;
                let reducer = body.reducer.with_masks(&self.masks);
                self.body = Some(Body { reducer, ..body });
                self.feed(&rest)?;
                self.feed(tail)
            }
            // Enough bytes to name the format come first, however the stream is split.
            Err(nom::Err::Error(())) if self.pending.len() < 4 => Ok(()),
            Err(nom::Err::Incomplete(_)) if self.pending.len() < MAX_HEADER => Ok(()),
            Err(_) => Err(not_ppm(&self.pending)),
        }
    }

    pub(crate) fn finish(self) -> Result<Grid> {
        let Some(body) = self.body else {
            return Err(match header(&self.pending) {
                _ if self.pending.is_empty() => bad("the output is empty, where PPM was expected"),
                Err(nom::Err::Incomplete(_)) => bad("the PPM is cut short in its header"),
                _ => not_ppm(&self.pending),
            });
        };
        let Header { width, height, maxval } = body.header;
        if body.rows < height {
            let expected = body.row_bytes() as u64 * u64::from(height);
            let got = body.row_bytes() as u64 * u64::from(body.rows) + self.pending.len() as u64;
            return Err(bad(format!(
                "the PPM is cut short: {width}x{height} takes {expected} bytes, and {got} came"
            )));
        }
        let full = if body.format == PixelFormat::Rgb { 255 } else { u16::MAX };
        Ok(body.reducer.finish_with_white(maxval as u16, full))
    }
}

#[derive(Clone, Copy)]
struct Header {
    width: u32,
    height: u32,
    maxval: u32,
}

fn header(input: &[u8]) -> IResult<&[u8], Header, ()> {
    let comment = || value((), (tag("#"), take_till(|byte| b"\r\n".contains(&byte))));
    let blank = || value((), take_while1(|byte| WHITESPACE.contains(&byte)));
    let number = || preceded(many1_count(alt((blank(), comment()))), u32);
    // Exactly one byte ends the header: the next may be a pixel that looks like a space.
    let end = alt((one_of(WHITESPACE), preceded(comment(), one_of("\r\n"))));
    (tag("P6"), number(), number(), number(), end)
        .map(|(_, width, height, maxval, _)| Header { width, height, maxval })
        .parse(input)
}

struct Body {
    header: Header,
    format: PixelFormat,
    reducer: Reducer,
    /// The corner of the crop, in pixels.
    origin: (i64, i64),
    rows: u32,
    trailer: usize,
}

impl Body {
    fn new(header: Header, max_cells: u32, crop: Option<Crop>) -> Result<Self> {
        let Header { width, height, maxval } = header;
        let format = match maxval {
            1..=255 => PixelFormat::Rgb,
            256..=65_535 => PixelFormat::Rgb48Be,
            _ => return Err(bad(format!("the PPM's maxval is {maxval}, not from 1 to 65535"))),
        };
        check_pixels(width, height)?;
        if width > MAX_WIDTH {
            return Err(bad(format!("the PPM is {width} pixels wide, more than {MAX_WIDTH}")));
        }
        let Crop { part, whole } =
            crop.unwrap_or(Crop { part: Rect::new(0, 0, 1, 1), whole: (1, 1) });
        let across = |units: i64| units * i64::from(width) / i64::from(whole.0);
        let down = |units: i64| units * i64::from(height) / i64::from(whole.1);
        let size = [across(part.w.into()), down(part.h.into())].map(|side| side.max(1) as u32);
        let reducer = Reducer::new(size[0], size[1], max_cells)?;
        let origin = (across(part.x.into()), down(part.y.into()));
        Ok(Self { header, format, reducer, origin, rows: 0, trailer: 0 })
    }

    fn row_bytes(&self) -> usize {
        self.header.width as usize * self.format.bytes()
    }

    fn feed(&mut self, partial_row: &mut Vec<u8>, mut bytes: &[u8]) -> Result<()> {
        if !partial_row.is_empty() {
            let (end_of_row, rest) =
                bytes.split_at(bytes.len().min(self.row_bytes() - partial_row.len()));
            partial_row.extend_from_slice(end_of_row);
            if !self.take_rows(partial_row)?.is_empty() {
                return Ok(());
            }
            partial_row.clear();
            bytes = rest;
        }
        let rest = self.take_rows(bytes)?;
        if self.rows < self.header.height {
            partial_row.extend_from_slice(rest);
            return Ok(());
        }
        self.trailer += rest.len();
        if self.trailer > MAX_TRAILER {
            return Err(bad("the output goes on long after the end of the PPM image"));
        }
        Ok(())
    }

    /// Reduces the whole rows at the start of `bytes`, and returns what is left.
    fn take_rows<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8]> {
        let count = (bytes.len() / self.row_bytes()).min((self.header.height - self.rows) as usize);
        if count > 0 {
            let tile = Frame::new(bytes, self.format, self.header.width, count as u32)?;
            self.reducer.add(-self.origin.0, i64::from(self.rows) - self.origin.1, &tile);
            self.rows += count as u32;
        }
        Ok(&bytes[count * self.row_bytes()..])
    }
}

/// Names the format without quoting the bytes, which may be pixels.
fn not_ppm(start: &[u8]) -> Error {
    let converted = |format| {
        bad(format!("the output is {format}, not binary PPM (P6)"))
            .with_next_action("Ask the tool for PPM, or add `| magick - ppm:-` to the command.")
    };
    match start {
        [0x89, b'P', b'N', b'G', ..] => converted("PNG"),
        [0xff, 0xd8, 0xff, ..] => converted("JPEG"),
        [b'P', b'3', ..] => converted("text PPM (P3)"),
        [b'P', b'1' | b'2' | b'4' | b'5' | b'7', ..] => converted("PBM, PGM or PAM"),
        [b'P', b'6', ..] => bad("the PPM's header is not `P6 width height maxval`"),
        _ => bad("the output is not binary PPM: it does not start with `P6`"),
    }
}

fn bad(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadFrame, message)
}
