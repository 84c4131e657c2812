//! Markdown tables, printed a row at a time, in which a cell is the median of several runs.

/// The middle value, or the higher of the two in the middle.
pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Every run must give the same rows in the same order. They are printed during the last.
pub struct Tables {
    runs: usize,
    /// Printed before the next row, so that a table with no rows does not show.
    header: Option<String>,
    /// Each row's cells in each run so far.
    rows: Vec<Vec<Vec<f64>>>,
    next_row: usize,
}

impl Tables {
    pub fn new(runs: usize) -> Self {
        Self { runs, header: None, rows: Vec::new(), next_row: 0 }
    }

    pub fn start_run(&mut self) {
        self.next_row = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn table(&mut self, header: &[&str]) {
        let rule = " ---: |".repeat(header.len() - 1);
        self.header = Some(format!("| {} |\n| --- |{rule}", header.join(" | ")));
    }

    /// A row of times, and then of ratios, with NaN for a cell that has no value. The last run
    /// returns the ratios as printed.
    pub fn row(&mut self, name: &str, times: &[f64], ratios: &[f64]) -> Option<Vec<f64>> {
        if self.next_row == self.rows.len() {
            self.rows.push(Vec::new());
        }
        let runs = &mut self.rows[self.next_row];
        self.next_row += 1;
        runs.push([times, ratios].concat());
        if runs.len() < self.runs {
            return None;
        }

        let column = |nth: usize| median(runs.iter().map(|cells| cells[nth]).collect());
        let mut medians: Vec<_> = (0..runs[0].len()).map(column).collect();
        let ratios = medians.split_off(times.len());
        if let Some(header) = self.header.take() {
            println!("\n{header}");
        }
        let times = medians.iter().map(|&time| cell(time, usize::from(time < 100.0)));
        let cells: String = times.chain(ratios.iter().map(|&ratio| cell(ratio, 2))).collect();
        println!("| {name} |{cells}");
        Some(ratios)
    }
}

fn cell(value: f64, decimals: usize) -> String {
    if value.is_nan() { " |".to_owned() } else { format!(" {value:.decimals$} |") }
}
