//! `host modify`.

use std::fs;

use test_support::assert_says;

use crate::{fails, host, succeeds};

/// A file as `numpy.save` writes it.
pub fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let dictionary =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    let padded =
        format!("{dictionary:width$}\n", width = (dictionary.len() + 11).next_multiple_of(64) - 11);
    [b"\x93NUMPY\x01\x00", &(padded.len() as u16).to_le_bytes()[..], padded.as_bytes(), data]
        .concat()
}

fn modified(input: &[u8], add: &[&str]) -> Vec<u8> {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in.npy"), input).unwrap();
    assert_says(
        succeeds(host(["modify", "in.npy", "out.npy"]).args(add).current_dir(&dir)),
        &["GB/s"],
    );
    fs::read(dir.path().join("out.npy")).unwrap()
}

/// The error, after checking that an existing output is untouched and nothing else has appeared.
fn refusal(input: &[u8], add: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in.npy"), input).unwrap();
    fs::write(dir.path().join("out.npy"), "precious").unwrap();
    let said = fails(host(["modify", "in.npy", "out.npy", "--add", add]).current_dir(&dir), 1);
    assert_eq!(fs::read(dir.path().join("out.npy")).unwrap(), b"precious");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
    said
}

#[test]
fn every_type_keeps_its_shape_and_both_orders_and_integers_wrap() {
    macro_rules! check {
        ($type:ty, $code:literal, $add:literal, $before:expr, $after:expr) => {
            for (order, bytes) in
                [('<', <$type>::to_le_bytes as fn(_) -> _), ('>', <$type>::to_be_bytes)]
            {
                let file = |values: [$type; 2]| {
                    npy(
                        &format!("'{order}{}'", $code),
                        "True",
                        "(1, 2)",
                        &values.map(bytes).concat(),
                    )
                };
                assert_eq!(
                    modified(&file($before), &["--add", $add]),
                    file($after),
                    "{order}{}",
                    $code
                );
            }
        };
    }
    check!(u8, "u1", "200", [1, 255], [201, 199]);
    check!(i32, "i4", "-3", [1, i32::MIN], [-2, i32::MAX - 2]);
    check!(u32, "u4", "4294967295", [0, 256], [u32::MAX, 255]);
    check!(i64, "i8", "9007199254740993", [0, i64::MAX], [(1 << 53) + 1, i64::MIN + (1 << 53)]);
    check!(f32, "f4", "-0.5", [1.0, f32::INFINITY], [0.5, f32::INFINITY]);
    check!(f64, "f8", "1e-3", [0.1, -1e300], [0.1 + 1e-3, -1e300]);
}

#[test]
fn empty_and_zero_dimensional_arrays_work_and_the_default_is_one() {
    assert_eq!(
        modified(&npy("'|u1'", "False", "()", &[41]), &[]),
        npy("'|u1'", "False", "()", &[42])
    );
    let empty = npy("'<f8'", "False", "(3, 0, 2)", &[]);
    assert_eq!(modified(&empty, &[]), empty);
}

#[test]
fn headers_of_python_2_and_of_other_writers_are_read_and_kept() {
    let kinds = [
        ("'<i4'", "(2L, 3L)"),
        ("'<i4'", "(6L,)"),
        ("u'<i4'", "(6,)"),
        ("'=i4'", "(2, 3)"),
        ("'|i4'", "(2, 3)"),
        ("'i4'", "(2, 3)"),
        ("\"int32\"", "(2,3,)"),
    ];
    for (descr, shape) in kinds {
        let file = |value: i32| npy(descr, "False", shape, bytemuck::cast_slice(&[value; 6]));
        assert_eq!(modified(&file(255), &[]), file(256), "{descr} {shape}");
    }
}

#[test]
fn a_file_of_several_pieces_is_changed_throughout() {
    let len = (16 << 20) + 1001;
    let file = |first: i32| {
        npy(
            "'<i4'",
            "False",
            &format!("({len},)"),
            bytemuck::cast_slice(&Vec::from_iter(first..first + len)),
        )
    };
    assert!(modified(&file(0), &["--add", "7.0"]) == file(7));
}

#[test]
#[cfg(unix)]
fn the_output_may_be_the_input_and_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let dir = tempfile::tempdir().unwrap();
    let (real, link) = (dir.path().join("real.npy"), dir.path().join("link.npy"));
    fs::write(&real, npy("'|u1'", "False", "(2,)", &[1, 2])).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    succeeds(host(["modify"]).args([&link, &link]));
    assert_eq!(fs::read(&real).unwrap(), npy("'|u1'", "False", "(2,)", &[2, 3]));
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
}

#[test]
fn a_number_that_the_type_cannot_hold_is_refused() {
    for (code, size, add) in [
        ("u1", 1, "256"),
        ("u1", 1, "-1"),
        ("u4", 4, "-1"),
        ("i4", 4, "2147483648"),
        ("i8", 8, "0.5"),
        ("f4", 4, "1e39"),
        ("f4", 4, "1e-60"),
        ("f8", 8, "nan"),
    ] {
        assert_says(
            refusal(&npy(&format!("'<{code}'"), "False", "(1,)", &vec![0; size]), add),
            &[&format!("cannot add {add}"), "holds"],
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let ints = |shape: &str, bytes| npy("'<i4'", "False", shape, &vec![0; bytes]);
    let cases = [
        (npy("'<f2'", "False", "(1,)", &[0; 2]), "'<f2'"),
        (npy("'|O'", "False", "(1,)", &[0; 9]), "supported types"),
        (npy("[('a', '<i4')]", "False", "(1,)", &[0; 4]), "records"),
        (npy("[('a', [('b', '<i4', (1,))])]", "False", "(1,)", &[0; 4]), "records"),
        (npy("'<M8[ns]'", "False", "(1,)", &[0; 8]), "datetime64 ('<M8[ns]')"),
        (npy("'<M8'", "False", "(1,)", &[0; 8]), "datetime64"),
        (npy("'<m8[D]'", "False", "(1,)", &[0; 8]), "timedelta64"),
        (npy("'<i4'", "0", "(1,)", &[0; 4]), "damaged: 'fortran_order'"),
        (ints("[1]", 4), "damaged: 'shape'"),
        (ints("(3,)", 11), "truncated"),
        (ints("(1000000000000,)", 4), "claims 4000000000000 bytes"),
        (ints("(4294967296, 4294967296, 4294967296)", 0), "claims"),
        (ints("(1,)", 12), "8 more bytes"),
        (ints("(-1,)", 4), "damaged"),
        (
            ints(&format!("{}1{}", "(".repeat(200), ",)".repeat(200)), 4),
            "not that of a plain array",
        ),
        (ints("(1,)", 4)[..40].to_vec(), "truncated inside its header"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header claims 4294967295 bytes"),
        (b"PK\x03\x04 and so on".to_vec(), ".npz"),
        (Vec::new(), "not a .npy file"),
    ];
    cases.iter().for_each(|(file, cause)| assert_says(refusal(file, "1"), &["in.npy", cause]));
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in.npy"), npy("'|u1'", "False", "()", &[0])).unwrap();
    for output in ["missing/out.npy", "."] {
        assert_says(
            fails(host(["modify", "in.npy", output]).current_dir(&dir), 1),
            &[&format!("cannot write {output}")],
        );
    }
}
