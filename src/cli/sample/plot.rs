//! Frames as an SVG chart, in constant space.

use crate::cli::report_file::ReportFile;
use lsm::{Error, Part};
use num_traits::ToPrimitive;
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;

const SIZE: (u32, u32) = (900, 450);
/// Even. From half this many buckets up to this many span the chart: at least one for each pixel.
const MAX_BUCKETS: usize = 2048;
/// Larger values would overflow the arithmetic of the axes, and count as infinite.
const MAX_MAGNITUDE: f64 = 1e150;
const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(70, 70, 70),
];

/// A time and a value.
type Point = (f64, f64);

/// The extremes of some successive frames, so that thinning loses no peak.
#[derive(Clone, Copy)]
struct Bucket {
    low: Point,
    high: Point,
}

fn merge(a: Option<Bucket>, b: Option<Bucket>) -> Option<Bucket> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    Some(Bucket {
        low: if a.low.1 <= b.low.1 { a.low } else { b.low },
        high: if a.high.1 > b.high.1 { a.high } else { b.high },
    })
}

struct Series {
    column: usize,
    name: String,
    /// A bucket with no finite value is a gap in the line.
    buckets: Vec<Option<Bucket>>,
}

impl Series {
    fn lines(&self) -> impl Iterator<Item = Vec<Point>> {
        self.buckets.split(Option::is_none).filter(|run| !run.is_empty()).map(|run| {
            let in_order = |&Bucket { low, high }: &Bucket| if low.0 <= high.0 { [low, high] } else { [high, low] };
            let mut points: Vec<_> = run.iter().flatten().flat_map(in_order).collect();
            points.dedup();
            points
        })
    }
}

pub struct Plot {
    file: ReportFile,
    series: Vec<Series>,
    frames: u64,
    frames_per_bucket: u64,
    end: f64,
}

fn number(part: &Part) -> Option<f64> {
    match part {
        Part::Integer(value) => value.to_f64(),
        Part::Double(value) => Some(*value),
        Part::Text(_) | Part::Shown(_) => None,
    }
}

impl Plot {
    /// A plot of the columns that are numbers in the first frame. A path that cannot be written fails now.
    pub fn create(path: &Path, first: &[Part]) -> Result<Plot, Error> {
        let columns = super::column_names(first.len()).into_iter().enumerate();
        let series: Vec<_> = columns
            .filter(|&(column, _)| number(&first[column]).is_some())
            .map(|(column, name)| Series { column, name, buckets: Vec::new() })
            .collect();
        if series.is_empty() {
            return Err(Error::Runtime("error: --svg needs a behavior with a number in its value".into()));
        }
        Ok(Plot { file: ReportFile::open(path)?, series, frames: 0, frames_per_bucket: 1, end: 0.0 })
    }

    pub fn add(&mut self, time: f64, parts: &[Part]) {
        if self.frames == self.frames_per_bucket * MAX_BUCKETS as u64 {
            self.frames_per_bucket *= 2;
            for series in &mut self.series {
                series.buckets = series.buckets.chunks(2).map(|pair| merge(pair[0], pair[1])).collect();
            }
        }
        let index = (self.frames / self.frames_per_bucket) as usize;
        for Series { column, buckets, .. } in &mut self.series {
            let value = number(&parts[*column]).filter(|value| value.abs() <= MAX_MAGNITUDE);
            buckets.resize(index + 1, None);
            buckets[index] =
                merge(buckets[index], value.map(|value| Bucket { low: (time, value), high: (time, value) }));
        }
        self.frames += 1;
        self.end = time;
    }

    pub fn finish(self, title: &str) -> Result<(), Error> {
        let mut svg = String::new();
        // XML has no way to write most control characters.
        let drawn = self.draw(&mut svg, &title.replace(char::is_control, " "));
        drawn.map_err(|why| self.file.failure(why))?;
        self.file.write(&svg)
    }

    fn value_range(&self) -> Range<f64> {
        let all = self.series.iter().flat_map(|series| &series.buckets).copied().fold(None, merge);
        let (low, high) = all.map_or((0.0, 0.0), |all| (all.low.1, all.high.1));
        let is_flat = high - low <= 1e-12 * high.abs().max(1.0);
        let margin = if is_flat { (0.1 * high.abs()).max(1.0) } else { 0.05 * (high - low) };
        low - margin..high + margin
    }

    fn draw(&self, svg: &mut String, title: &str) -> Result<(), Box<dyn std::error::Error>> {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 22))
            .margin(16)
            .margin_right(32)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..if self.end > 0.0 { self.end } else { 1.0 }, self.value_range())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 16))
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .x_desc("time (s)")
            .draw()?;
        for (series, color) in self.series.iter().zip(COLORS.iter().cycle()) {
            let style = color.stroke_width(2);
            let (dots, lines): (Vec<_>, Vec<_>) = series.lines().partition(|line| line.len() == 1);
            chart.draw_series(dots.into_iter().map(|dot| Circle::new(dot[0], 2, color.filled())))?;
            chart
                .draw_series(lines.into_iter().map(|line| PathElement::new(line, style)))?
                .label(&series.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        if self.series.len() > 1 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .label_font(("sans-serif", 16))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(area.present()?)
    }
}

/// The shortest form of a tick, without the noise of rounding.
fn label(&value: &f64) -> String {
    let rounded = format!("{value:.12e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}
