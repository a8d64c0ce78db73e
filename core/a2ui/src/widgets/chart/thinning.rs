//! Picks the points to draw when there are more than a phone has pixels. Each is a real point, and
//! no peak is lost.

use super::ChartType;
use super::points::Points;

/// About the width of a plot on a phone, in pixels.
const STRIPS: usize = 320;
const FEWEST_STRIPS: usize = 80;
/// Of a scatter chart, one point is drawn in each cell of a grid with this many, for all series.
const CELLS: usize = 3600;
/// Up to this many points are all listed in words.
const FULLY_LISTED: usize = 60;
const LISTED_SAMPLES: usize = 20;

/// The positions of the points to draw, in order.
pub(super) fn drawn(kind: ChartType, points: &Points) -> Vec<usize> {
    let series = points.series.max(1);
    let strips = match kind {
        ChartType::Bar => STRIPS / 2 / series,
        _ => (STRIPS / series).max(FEWEST_STRIPS),
    };
    match kind {
        ChartType::Scatter if points.len() * series > CELLS / 2 => one_in_each_cell(points),
        ChartType::Bar | ChartType::Line | ChartType::Area if points.len() > 2 * STRIPS => {
            extremes_of_strips(points, strips, kind != ChartType::Bar)
        }
        _ => (0..points.len()).collect(),
    }
}

/// Of `drawn`, the positions of those to list for a screen reader and in an outline, if not all.
pub(super) fn listed(points: &Points, drawn: &[usize]) -> Option<Vec<usize>> {
    let last = drawn.len().checked_sub(1).filter(|_| points.len() > FULLY_LISTED)?;
    let mut listed = Vec::from_iter((0..LISTED_SAMPLES).map(|n| n * last / (LISTED_SAMPLES - 1)));
    for series in 0..points.series {
        listed.extend(
            extremes(drawn.iter().map(|at| points.values(*at)[series])).into_iter().flatten(),
        );
    }
    listed.sort_unstable();
    listed.dedup();
    Some(listed)
}

/// The positions of the least and the greatest of `values`, unless they are all gaps.
fn extremes(values: impl Iterator<Item = f64>) -> Option<[usize; 2]> {
    let mut values = values.enumerate().filter(|(_, value)| !value.is_nan());
    let first = values.next()?;
    let (low, high) = values.fold((first, first), |(low, high), next| {
        (if next.1 < low.1 { next } else { low }, if next.1 > high.1 { next } else { high })
    });
    Some([low.0, high.0])
}

/// Which of `count` equal parts of the x axis each point lies in.
fn part_of(points: &Points, count: usize, is_to_scale: bool) -> impl Fn(usize) -> usize {
    let (first, last) = (points.x(0), points.x(points.len() - 1));
    move |at| match is_to_scale && last > first {
        true => (((points.x(at) - first) / (last - first) * count as f64) as usize).min(count - 1),
        false => (at as u64 * count as u64 / points.len() as u64) as usize,
    }
}

/// The lowest and the highest point of each series in each upright strip, and both ends.
fn extremes_of_strips(points: &Points, strips: usize, is_to_scale: bool) -> Vec<usize> {
    let strip_of = part_of(points, strips, is_to_scale);
    let (mut kept, mut start) = (vec![0, points.len() - 1], 0);
    while start < points.len() {
        let strip = strip_of(start);
        let end = (start..points.len()).find(|at| strip_of(*at) != strip).unwrap_or(points.len());
        for series in 0..points.series {
            // A strip with no value keeps one of its gaps, so that the line breaks there.
            let found = extremes((start..end).map(|at| points.values(at)[series]));
            kept.extend(found.unwrap_or_default().map(|offset| start + offset));
        }
        start = end;
    }
    kept.sort_unstable();
    kept.dedup();
    kept
}

fn one_in_each_cell(points: &Points) -> Vec<usize> {
    let Some((low, high)) = points.range() else { return Vec::new() };
    let side = (CELLS / points.series).isqrt();
    let column_of = part_of(points, side, true);
    let mut is_taken = vec![false; points.series * side * side];
    // Taken from left to right, each point would be at its cell's edge, and the cloud would have
    // stripes. A step that is a large prime visits them all, in a scattered order.
    let count = points.len() as u64;
    let scattered = (0..count).map(|n| (n * 2_654_435_761 % count) as usize);
    let mut kept = Vec::from_iter(scattered.filter(|at| {
        let values = points.values(*at).iter().enumerate().filter(|(_, value)| !value.is_nan());
        let newly_taken = values.filter(|(series, value)| {
            let row = (((**value - low) / (high - low) * side as f64) as usize).min(side - 1);
            !std::mem::replace(&mut is_taken[(series * side + column_of(*at)) * side + row], true)
        });
        newly_taken.count() > 0
    }));
    kept.extend(extremes_of_strips(points, 1, false));
    kept.sort_unstable();
    kept.dedup();
    kept
}
