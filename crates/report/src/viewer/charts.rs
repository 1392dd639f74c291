//! Names the series of a dispatch, and gives each its unit and its hue.

use wavetap_analyze::explain::Explanation;
use wavetap_analyze::timeline::{Quantity, Steps, Timeline, Usage};

use super::model::{Family, Series};

/// Three decimals are more than a chart shows, and longer numbers compress badly.
const ROUNDING: f32 = 1000.0;

fn series(group: &str, label: String, unit: &'static str, engine: Option<u32>, steps: Steps) -> Series {
    let (times, values) = steps.into_iter().unzip();
    Series { group: group.to_owned(), label, unit, engine, family: Family::Vmem, limit: None, times, values }
}

/// The sum over the engines, and then each engine's own.
fn of_quantity(name: &str, unit: &'static str, quantity: &Quantity) -> Vec<Series> {
    let engines = quantity.by_engine().len();
    let sum =
        (engines > 1).then(|| series(name, format!("sum of {engines} engines"), unit, None, quantity.sum()));
    let part = |(engine, steps)| series(name, format!("SE{engine}"), unit, Some(engine), steps);
    sum.into_iter().chain(quantity.by_engine().map(part)).collect()
}

pub(super) fn of_counter((name, quantity): &(String, Quantity)) -> Vec<Series> {
    of_quantity(name, "per cycle", quantity)
}

pub(super) fn of_occupancy(timeline: &Timeline, explanation: &Explanation) -> Vec<Series> {
    let limited =
        |series: Series| Series { limit: timeline.wave_limit(explanation, series.engine), ..series };
    of_quantity("Resident waves", "waves", &timeline.resident_waves).into_iter().map(limited).collect()
}

pub(super) fn of_usage(explanation: &Explanation, engine: u32, usage: Usage) -> Vec<Series> {
    let unit =
        explanation.simds.iter().find(|simd| simd.engine == engine && explanation.traces_whole_units());
    let group =
        unit.map_or_else(|| format!("SE{engine} traced SIMD"), |simd| format!("SE{engine} CU{}", simd.cu));
    let charts = [
        ("loads in flight", "bytes", Family::Vmem, usage.bytes_in_flight, 1.0),
        ("matrix unit busy", "share", Family::Matrix, usage.matrix, ROUNDING),
        ("vector ALU issuing", "share", Family::Vector, usage.vector, ROUNDING),
    ];
    let used = charts.into_iter().filter(|(.., steps, _)| steps.iter().any(|&(_, value)| value > 0.0));
    let chart = |(label, unit, family, mut steps, rounding): (&str, _, _, Steps, f32)| {
        steps.iter_mut().for_each(|(_, value)| *value = (*value * rounding).round() / rounding);
        steps.dedup_by_key(|&mut (_, value)| value);
        Series { family, ..series(&group, label.to_owned(), unit, Some(engine), steps) }
    };
    used.map(chart).collect()
}
