use proptest::{collection::vec, prelude::*};

use super::{PixelFormat::*, *};
use crate::{Rect, Result};

/// An RGB image, and the measure written down as plainly as it is defined.
#[derive(Clone, Debug)]
struct Image {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    fn flat(width: u32, height: u32, level: u8) -> Self {
        Self { width, height, pixels: vec![[level; 3]; (width * height) as usize] }
    }

    fn noise(width: u32, height: u32, mut seed: u64) -> Self {
        let mut next = move || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 56) as u8
        };
        let pixels = (0..width * height).map(|_| [next(), next(), next()]).collect();
        Self { width, height, pixels }
    }

    fn reference(&self, max_cells: u32) -> ((u32, u32), Vec<[f64; 3]>) {
        let (w, h) = (self.width, self.height);
        let scale = (f64::from(w.max(h)) / f64::from(max_cells)).max(4.0);
        let cells = |side| ((f64::from(side) / scale + 1e-9).round() as u32).max(1);
        let (gw, gh) = (cells(w), cells(h));
        let mut members = vec![Vec::new(); (gw * gh) as usize];
        for (i, pixel) in (0..).zip(&self.pixels) {
            members[(i / w * gh / h * gw + i % w * gw / w) as usize].push(pixel);
        }
        let mean = |cell: &Vec<&[u8; 3]>| {
            [0, 1, 2].map(|c| {
                cell.iter().map(|p| f64::from(p[c]) / 255.0).sum::<f64>() / cell.len() as f64
            })
        };
        ((gw, gh), members.iter().map(mean).collect())
    }

    fn encode(&self, format: PixelFormat) -> Vec<u8> {
        let bits = |value: u8, max: u32| (u32::from(value) * max + 127) / 255;
        let ten = |[a, b, c]: [u8; 3]| bits(a, 1023) << 20 | bits(b, 1023) << 10 | bits(c, 1023);
        let pixel = |&[r, g, b]: &[u8; 3]| match format {
            Bgrx => vec![b, g, r, 0x5a],
            Rgbx => vec![r, g, b, 0x5a],
            Rgb => vec![r, g, b],
            Bgr => vec![b, g, r],
            Rgb48Be => vec![r, r, g, g, b, b],
            Xrgb2101010 => (3 << 30 | ten([r, g, b])).to_le_bytes().into(),
            Xbgr2101010 => ten([b, g, r]).to_le_bytes().into(),
            Rgb565 => {
                (bits(r, 31) << 11 | bits(g, 63) << 5 | bits(b, 31)).to_le_bytes()[..2].into()
            }
        };
        self.pixels.iter().flat_map(pixel).collect()
    }

    fn grid_as(&self, format: PixelFormat, max_cells: u32) -> Grid {
        let mut reducer = Reducer::new(self.width, self.height, max_cells).unwrap();
        let bytes = self.encode(format);
        reducer.add(0, 0, &Frame::new(&bytes, format, self.width, self.height).unwrap());
        reducer.finish()
    }

    fn grid(&self) -> Grid {
        self.grid_as(Rgb, 64)
    }

    fn ppm(&self, gap: &str) -> Vec<u8> {
        let header = format!("P6{gap}{}{gap}{}{gap}255\n", self.width, self.height);
        [header.into_bytes(), self.encode(Rgb)].concat()
    }
}

fn images() -> impl Strategy<Value = Image> {
    (1..90u32, 1..90u32, any::<u64>()).prop_map(|(w, h, seed)| Image::noise(w, h, seed))
}

fn pairs() -> impl Strategy<Value = (Image, Image)> {
    (images(), any::<u64>()).prop_map(|(a, seed)| (Image::noise(a.width, a.height, seed), a))
}

fn read_ppm(bytes: &[u8], chunk: usize) -> Result<Grid> {
    let mut reader = PpmReader::new(64, None);
    bytes.chunks(chunk).try_for_each(|chunk| reader.feed(chunk))?;
    reader.finish()
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn every_format_reduces_as_the_reference_does(
        image in images(),
        max_cells in 1..70u32,
        (format, tolerance) in prop::sample::select(&[
            (Bgrx, 1e-6), (Rgbx, 1e-6), (Rgb, 1e-6), (Bgr, 1e-6), (Rgb48Be, 1e-6),
            (Xrgb2101010, 1e-3), (Xbgr2101010, 1e-3), (Rgb565, 0.02),
        ]),
    ) {
        let (grid, (shape, cells)) = (image.grid_as(format, max_cells), image.reference(max_cells));
        prop_assert_eq!(grid.shape, shape);
        for (&ours, plain) in grid.cells.as_flattened().iter().zip(cells.as_flattened()) {
            prop_assert!((f64::from(ours) - plain).abs() < tolerance, "{ours} against {plain}");
        }
    }

    #[test]
    fn both_kernels_add_up_the_rows(image in images(), skip in 0..5u32) {
        let bytes = image.encode(Rgb);
        let frame = Frame::new(&bytes, Rgb, image.width, image.height).unwrap();
        let frame = frame.part(skip.min(image.width - 1), 0, u32::MAX, u32::MAX);
        let column = |i| (0..frame.height).map(|y| u16::from(frame.row(y)[i])).sum::<u16>();
        let expected: Vec<u16> = (0..frame.row(0).len()).map(column).collect();
        let term = |i, y| checksum::row_weight(5 + y).wrapping_mul(u16::from(frame.row(y)[i]));
        let column = |i: usize| (0..frame.height).map(|y| term(i, y)).fold(0, u16::wrapping_add);
        let weighted: Vec<u16> = (0..expected.len()).map(column).collect();
        for kernel in [kernel::sum_rows, kernel::portable] {
            let mut sums = kernel::Sums { plain: vec![7; 9], weighted: vec![7; 9] };
            kernel(&frame, 5, &mut sums);
            prop_assert_eq!((&sums.plain, &sums.weighted), (&expected, &weighted));
        }
    }

    #[test]
    fn tiles_add_up_to_the_whole(image in images(), side in 1..40u32) {
        let bytes = image.encode(Bgrx);
        let frame = Frame::new(&bytes, Bgrx, image.width, image.height).unwrap();
        let mut reducer = Reducer::new(image.width, image.height, 64).unwrap();
        for y in (0..image.height).step_by(side as usize) {
            for x in (0..image.width).step_by(side as usize) {
                reducer.add(x.into(), y.into(), &frame.part(x, y, side, side));
            }
        }
        let grid = reducer.finish();
        prop_assert_eq!((grid.score(&image.grid()), grid.off_screen), (Score::default(), 0.0));
    }

    #[test]
    fn checksums_depend_on_the_pixels_and_not_on_tiles_or_padding(image in images(), side in 1..40u32) {
        let grid = |bytes: &[u8], side: u32| {
            let frame = Frame::new(bytes, Bgrx, image.width, image.height).unwrap();
            let mut reducer = Reducer::new(image.width, image.height, 8).unwrap();
            for y in (0..image.height).step_by(side as usize) {
                for x in (0..image.width).step_by(side as usize) {
                    reducer.add(x.into(), y.into(), &frame.part(x, y, side, side));
                }
            }
            reducer.finish()
        };
        let mut bytes = image.encode(Bgrx);
        let whole = grid(&bytes, u32::MAX);
        bytes[3] ^= 0xff;
        prop_assert!(grid(&bytes, side).matches(&whole));

        prop_assume!(image.width > 1 && bytes[0] != bytes[4]);
        bytes.swap(0, 4);
        let swapped = grid(&bytes, side);
        prop_assert!(swapped.score(&whole).peak == 0.0 && !swapped.matches(&whole));
    }

    #[test]
    fn checksums_do_not_depend_on_the_order_of_the_colours(image in images()) {
        for format in [Bgrx, Rgbx, Bgr] {
            prop_assert!(image.grid_as(format, 64).matches(&image.grid()));
        }
    }

    #[test]
    fn a_pixel_counts_exactly_if_no_mask_covers_it(
        image in images(),
        masks in vec((-9..45, -9..45, 1..40u32, 1..40u32), 0..4),
        pixel in any::<prop::sample::Index>(),
        side in 1..40u32,
    ) {
        // At scale 2.
        let area = Rect::new(-7, 3, image.width.div_ceil(2), image.height.div_ceil(2));
        let mut image = Image::noise(2 * area.w, 2 * area.h, 1);
        let masks: Vec<_> = masks.into_iter().map(|(x, y, w, h)| Rect::new(x, y, w, h)).collect();
        let grid = |image: &Image| {
            let bytes = image.encode(Bgrx);
            let frame = Frame::new(&bytes, Bgrx, image.width, image.height).unwrap();
            let mut reducer = Reducer::new(image.width, image.height, 8).unwrap().with_masks(&Masks::new(&masks, area));
            for x in (0..image.width).step_by(side as usize) {
                reducer.add(x.into(), 0, &frame.part(x, 0, side, u32::MAX));
            }
            reducer.finish().masked(&masks, area)
        };
        let (before, i) = (grid(&image), pixel.index(image.pixels.len()));
        image.pixels[i][1] ^= 1;
        let unit = Rect::new((i as u32 % image.width / 2) as i32, (i as u32 / image.width / 2) as i32, 1, 1);
        prop_assert_eq!(grid(&image).matches(&before), masks.iter().any(|mask| mask.contains(unit)));
    }

    #[test]
    fn scores_are_symmetric_and_bounded((a, b) in pairs()) {
        let (a, b) = (a.grid(), b.grid());
        let score = a.score(&b);
        prop_assert_eq!(score, b.score(&a));
        prop_assert!(0.0 <= score.rmse && score.rmse <= score.peak + 1e-12 && score.peak <= 1.0);
        prop_assert_eq!(a.score(&a), Score::default());
    }

    #[test]
    fn a_mask_never_raises_a_score((a, b) in pairs(), x in -9..90, y in -9..90, side in 1..90u32) {
        let area = Rect::new(0, 0, a.width, a.height);
        let under = |mask| a.grid().masked(&[mask], area).score(&b.grid().masked(&[mask], area));
        let (open, masked) = (a.grid().score(&b.grid()), under(Rect::new(x, y, side, side)));
        prop_assert!(masked.rmse <= open.rmse && masked.peak <= open.peak);
        prop_assert_eq!(under(area), Score::default());
    }

    #[test]
    fn ppm_reads_the_same_however_it_is_split(
        image in images(),
        gap in "([ \t\r\n\x0b\x0c]|#[ -~]{0,9}[\r\n]){1,4}",
        chunk in 1..700usize,
    ) {
        let grid = read_ppm(&image.ppm(&gap), chunk).unwrap();
        prop_assert_eq!(grid.score(&image.grid()), Score::default());
    }

    #[test]
    fn any_bytes_get_one_answer_however_they_are_split(
        header in "(P6[ \n#][0-9]{1,2} [0-9]{1,11}\n[0-9]{1,6}\n)?",
        body in vec(any::<u8>(), 0..400),
        chunk in 1..50usize,
    ) {
        let bytes = [header.into_bytes(), body].concat();
        let answer = |chunk| read_ppm(&bytes, chunk).map(|g| g.cells).map_err(|e| e.to_string());
        prop_assert_eq!(answer(chunk), answer(usize::MAX));
    }

    #[test]
    fn a_ppm_cut_anywhere_is_refused(image in images(), cut in any::<prop::sample::Index>()) {
        let ppm = image.ppm(" ");
        prop_assert!(read_ppm(&ppm[..cut.index(ppm.len())], 64).is_err());
    }

    #[test]
    fn maxval_is_white(maxval in prop_oneof![1..=256u16, 256..=u16::MAX]) {
        let sample = &maxval.to_be_bytes()[usize::from(maxval < 256)..];
        let ppm = [format!("P6 1 1 {maxval} ").into_bytes(), sample.repeat(3)].concat();
        prop_assert_eq!(read_ppm(&ppm, 3).unwrap().cells, [[1.0; 3]]);
    }
}

#[test]
fn grid_shapes_round_halves_up() {
    let shape = |w, h| Reducer::new(w, h, 64).unwrap().finish().shape;
    assert_eq!([shape(1920, 1080), shape(1920, 26), shape(1920, 45)], [(64, 36), (64, 1), (64, 2)]);
    assert_eq!([shape(1, 1), shape(10, 6), shape(9, 5)], [(1, 1), (3, 2), (2, 1)]);
}

#[test]
fn black_against_white_and_a_new_size_score_one() {
    let black = Image::flat(40, 30, 0).grid();
    for other in [Image::flat(40, 30, 255), Image::flat(41, 30, 0)] {
        assert_eq!(black.score(&other.grid()), Score { rmse: 1.0, peak: 1.0 });
    }
}

#[test]
fn a_tall_white_cell_does_not_overflow() {
    assert_eq!(Image::flat(3, 2000, 255).grid_as(Bgrx, 1).cells, [[1.0; 3]]);
}

#[test]
fn masks_scale_with_the_frame_and_stay_in_the_denominator() {
    let (area, left_half) = (Rect::new(0, 0, 20, 10), Rect::new(0, 0, 10, 10));
    let grid = |level| Image::flat(40, 20, level).grid().masked(&[left_half], area);
    assert_eq!(grid(0).score(&grid(255)), Score { rmse: 0.5f64.sqrt(), peak: 1.0 });
}

#[test]
fn masks_that_miss_or_hide_everything_are_noticed() {
    let (area, sliver) = (Rect::new(0, 0, 40, 20), Rect::new(0, 0, 2, 20));
    let masking = |mask| Image::flat(40, 20, 0).grid().masked(&[mask], area).masking;
    assert_eq!(masking(sliver), Masking::MissesEveryCell(sliver));
    assert_eq!(masking(Rect::new(0, 0, 3, 20)), Masking::Effective);
    assert_eq!(masking(area), Masking::HidesEveryCell);
}

#[test]
fn a_crop_keeps_its_part_of_a_scaled_image() {
    let mut image = Image::flat(40, 20, 0);
    image.pixels.chunks_mut(40).skip(10).for_each(|row| row[20..].fill([255; 3]));
    let mut reader =
        PpmReader::new(64, Some(Crop { part: Rect::new(10, 5, 10, 5), whole: (20, 10) }));
    reader.feed(&image.ppm(" ")).unwrap();
    assert_eq!(reader.finish().unwrap().score(&Image::flat(20, 10, 255).grid()), Score::default());
}

#[test]
fn each_wrong_output_is_named() {
    let endless = [&b"P6 1 1 255 "[..], &[0; 70_000]].concat();
    let outputs: [&[u8]; 11] = [
        b"",
        b"\x89PNG\r\n\x1a\n",
        b"P3 1 1 255 0 0 0",
        b"P5 1 1 255 \0",
        b"usage: grim",
        b"P6 2 2",
        b"P6 two 2 255 ",
        b"P6 2 2 255 abcdefg",
        b"P6 2 2 0 ",
        b"P6 16384 16384 255 ",
        &endless,
    ];
    let messages = outputs.map(|output| read_ppm(output, 3).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"), @r"
    the output is empty, where PPM was expected
    the output is PNG, not binary PPM (P6)
    the output is text PPM (P3), not binary PPM (P6)
    the output is PBM, PGM or PAM, not binary PPM (P6)
    the output is not binary PPM: it does not start with `P6`
    the PPM is cut short in its header
    the PPM's header is not `P6 width height maxval`
    the PPM is cut short: 2x2 takes 12 bytes, and 7 came
    the PPM's maxval is 0, not from 1 to 65535
    a frame has 1 to 134217728 pixels, and this is 16384x16384
    the output goes on long after the end of the PPM image
    ");
}

#[test]
fn debug_output_shows_sizes_only() {
    let frame = Frame::new(&[201; 48], Rgb, 4, 4).unwrap();
    let shown = format!("{frame:#?} {:#?}", Image::flat(8, 4, 201).grid());
    assert_eq!(shown, "Frame(4x4 Rgb) Grid(2x1)");
}
