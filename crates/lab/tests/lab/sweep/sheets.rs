//! The user's own CSV file of sets, and the user's text in ours.

use std::fs;

use ecotone_lab::merge;
use tempfile::tempdir;

use super::{HEAD, Row, begin, column, folders::finish, rows, rows_of, rows_with, table, utf16};

const CLEAN: &str =
    "species.fox.count,plants.cap,species.fox.mind,sky.simd\n20,0.25,reactive,true\n1200,0.1,bdi-fox,false\n";

fn read(sheet: impl AsRef<[u8]>) -> Result<Vec<Row>, String> {
    rows_with(format!("{HEAD}csv = \"sets.csv\""), sheet)
}

#[test]
fn a_sheet_means_the_same_however_it_is_saved() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(
        [column(&clean, "species.fox.count"), column(&clean, "plants.cap")],
        [["20", "1200"], ["0.25", "0.1"]]
    );
    let european = CLEAN.replace(',', ";").replace("0.", "0,");
    let everything =
        format!("\u{feff}Zorros, año 2;;;\n;;;\n{};;;\n\n", european.replace("\n1200", "\n;;;\n1.200"));
    let saved = [
        european.clone().into(),
        format!("\u{feff}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("Foxes,,,\n\n{CLEAN},,,\n").into(),
        format!("Name;Ana\n\n{european}").into(),
        format!("sep=;\n{european}").into(),
        CLEAN.to_uppercase().into(),
        CLEAN.replace("0.25", "\"0,25\"").replace("0.1", "\"0,1\"").into(),
        CLEAN.replace(',', " , ").replace("20 ", "20.0 ").into(),
        CLEAN.replace("simd\n", "simd,# note\n").replace("true", "true,first").into(),
        format!("# {CLEAN}# the end\n").into(),
        format!("# plants.cap\n{CLEAN}").into(),
        utf16(&CLEAN.replace(',', "\t")),
        everything.to_uppercase().replace('\n', "\r\n").into(),
    ];
    for bytes in saved {
        assert_eq!(read(&bytes).as_ref(), Ok(&clean), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn what_could_mean_two_things_is_refused_with_both() {
    let complaint = read("plants.energy;species.fox.count\n\n1.500;20\n").unwrap_err();
    assert!(
        complaint.contains("sets.csv, line 3") && complaint.contains("may mean 1.5 or 1500"),
        "{complaint}"
    );
    let complaint = read("species.fox.count,plants.cap\r\n\r\n20,0,25\r\n").unwrap_err();
    assert!(complaint.contains("line 3") && complaint.contains("commas both part the cells"), "{complaint}");
}

#[test]
fn a_wrong_sheet_gets_its_line_and_what_to_do() {
    let mistakes = [
        ("foxes,cap\n1,2\n", "no row names a setting"),
        ("plants.cap\n", "rows below this header"),
        ("plants.cap,foxes\n0.1,2\n", "line 1: the heading \"foxes\" is not a setting"),
        ("plants.cap\n0.1\nmany\n", "line 3: `plants.cap` is \"many\", which is not a number"),
        ("plants.cap,# note\n0.1,\"few\n0.2,more\n", "line 2: a quotation mark is never closed"),
        ("plants.energy,# note\n1,5\n2,5\n", "may be its decimals"),
        ("species.fox.count\n62.98725936561823\n", "not a whole number; round the column"),
        ("species.fox.count;plants.cap\n1.500;0.25\n", "no mark between thousands"),
        ("plants.cpa\n0.1\n", "did you mean `cap`?"),
    ];
    for (sheet, expected) in mistakes {
        let complaint = read(sheet).unwrap_err();
        assert!(complaint.contains(expected), "{sheet}: {complaint}");
    }
    assert!(rows_with(format!("{HEAD}csv = \"\""), "").unwrap_err().ends_with(":3: `csv` is empty"));
}

#[test]
fn an_empty_cell_leaves_the_scenarios_value() {
    assert_eq!(column(&read("species.fox.count,plants.cap\n,0.2\n").unwrap(), "species.fox.count"), ["130"]);
}

#[test]
fn so_does_the_na_of_r() {
    let rows = read("\"\",\"species.fox.count\",\"species.fox.mind\"\n\"1\",NA,\"reactive\"\n\"2\",20,NA\n")
        .unwrap();
    assert_eq!(column(&rows, "species.fox.count"), ["130", "20"]);
    assert_eq!(column(&rows, "species.fox.mind"), ["reactive", "bdi-fox"]);
}

#[test]
fn numpys_header_names_its_first_column_and_notes_stay_notes() {
    let rows = read("# species.fox.count\n1.000000000000000000e+01\n2.000000000000000000e+01\n").unwrap();
    assert_eq!(column(&rows, "species.fox.count"), ["10", "20"]);
    let plain = read("plants.cap\n0.1\n");
    for notes in [
        "# note,plants.cap\nlow,0.1\n",
        "# name,plants.cap\nlow,0.1\n",
        "plants.cap,# species.fox.count\n0.1,5\n",
    ] {
        assert_eq!(read(notes), plain, "{notes}");
    }
}

#[test]
fn each_row_of_a_sheet_leads_to_its_result_though_a_repeat_runs_once() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("sets.csv"), "Morris\nspecies.fox.count\n10\n20\n\n10\n30\n20\n").unwrap();
    let sweep = begin(folder.path(), "ticks = 10\nseeds = 2\ncsv = \"sets.csv\"", "out").unwrap();
    assert_eq!(rows_of(&sweep).len(), 6);
    for run in 0..6 {
        finish(&sweep, run, run as u64);
    }
    let merged = merge(&[sweep.folder().into()], &folder.path().join("all")).unwrap();
    merged.tabulate(None).unwrap();
    let rows = table(&merged.folder().join("rows.csv"));
    assert_eq!(column(&rows, "row").concat(), "1122334455");
    assert_eq!(column(&rows, "fox_count").concat(), "0123014523");

    begin(folder.path(), HEAD, "all").unwrap().tabulate(None).unwrap();
    assert!(!merged.folder().join("rows.csv").exists());
}

#[test]
fn text_in_our_tables_cannot_start_a_formula_and_numbers_stay_numbers() {
    let names = r#"["=1+1", " @SUM(A1)", "-x", "a;+b", "plain-name"]"#;
    let rows = rows(&format!("{HEAD}[vary]\nname = {names}\nspecies.fox.instincts.mood = [-0.5]"));
    assert_eq!(column(&rows, "name"), ["'=1+1", " '@SUM(A1)", "'-x", "a;'+b", "plain-name"]);
    assert_eq!(rows[0]["species.fox.instincts.mood"], "-0.5");
}
