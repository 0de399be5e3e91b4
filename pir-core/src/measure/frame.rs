use std::fmt;

use crate::{Error, ErrorKind, Result};

/// How a pixel lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelFormat {
    /// The bytes blue, green, red and one that is ignored.
    Bgrx,
    /// The bytes red, green, blue and one that is ignored.
    Rgbx,
    /// The bytes red, green and blue.
    Rgb,
    /// The bytes blue, green and red.
    Bgr,
    /// Red, green and blue, each a big-endian 16-bit number.
    Rgb48Be,
    /// A little-endian 32-bit word with ten bits a channel, blue lowest.
    Xrgb2101010,
    /// A little-endian 32-bit word with ten bits a channel, red lowest.
    Xbgr2101010,
    /// A little-endian 16-bit word with five, six and five bits, blue lowest.
    Rgb565,
}

impl PixelFormat {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Rgb565 => 2,
            Self::Rgb | Self::Bgr => 3,
            Self::Bgrx | Self::Rgbx | Self::Xrgb2101010 | Self::Xbgr2101010 => 4,
            Self::Rgb48Be => 6,
        }
    }
}

/// Borrowed pixels on their way to becoming a [`Grid`](super::Grid). They cannot be read back.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pixels: &'a [u8],
    stride: usize,
    pub(crate) format: PixelFormat,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl<'a> Frame<'a> {
    /// A frame whose rows follow each other without padding, top row first.
    ///
    /// # Errors
    ///
    /// If the frame is empty or `pixels` is too short for it.
    pub fn new(pixels: &'a [u8], format: PixelFormat, width: u32, height: u32) -> Result<Self> {
        let stride = (width as usize).saturating_mul(format.bytes());
        Self::with_stride(pixels, format, width, height, stride)
    }

    /// A frame whose rows start `stride` bytes apart.
    ///
    /// # Errors
    ///
    /// If the frame is empty, its rows overlap, or `pixels` is too short for it.
    pub fn with_stride(
        pixels: &'a [u8],
        format: PixelFormat,
        width: u32,
        height: u32,
        stride: usize,
    ) -> Result<Self> {
        let row = (width as usize).saturating_mul(format.bytes());
        let last_row = (height as usize).saturating_sub(1).saturating_mul(stride);
        if width == 0 || height == 0 || stride < row || pixels.len() < last_row.saturating_add(row)
        {
            let length = pixels.len();
            let message = format!(
                "{length} bytes in rows of {stride} are not a {width}x{height} {format:?} frame"
            );
            return Err(Error::new(ErrorKind::BadFrame, message)
                .with_next_action("Check the size, stride and format that the back end gives."));
        }
        Ok(Self { pixels, stride, format, width, height })
    }

    pub(crate) fn row(&self, y: u32) -> &'a [u8] {
        &self.pixels[y as usize * self.stride..][..self.width as usize * self.format.bytes()]
    }

    /// Where the pixel at `x`, `y` starts. The offsets of a column and of a row add up.
    pub(crate) fn offset(&self, x: u32, y: u32) -> usize {
        y as usize * self.stride + x as usize * self.format.bytes()
    }

    /// Appends the pixel at `row + column` for each of the offsets `columns`.
    pub(crate) fn gather(&self, row: usize, columns: &[usize], out: &mut Vec<u8>) {
        let (pixels, bytes, start) = (&self.pixels[row..], self.format.bytes(), out.len());
        out.resize(start + columns.len() * bytes, 0);
        let mut copy = |bytes: usize| {
            for (pixel, &at) in out[start..].chunks_exact_mut(bytes).zip(columns) {
                pixel.copy_from_slice(&pixels[at..at + bytes]);
            }
        };
        // A copy of a constant length is one move, and of any other a call.
        if bytes == 4 { copy(4) } else { copy(bytes) }
    }

    /// The part that starts at `x`, `y`, which must lie inside the frame.
    pub(crate) fn part(&self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self {
            pixels: &self.pixels[self.offset(x, y)..],
            width: width.min(self.width - x),
            height: height.min(self.height - y),
            ..*self
        }
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}x{} {:?})", self.width, self.height, self.format)
    }
}
