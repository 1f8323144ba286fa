//! `reclens export`, beyond what `tests/cases` covers.

use crate::support::Folder;

const PATIENTS: &str = include_str!("../../layouts/samples/patients.txt");

#[test]
fn a_uuid_is_the_same_for_a_group_in_every_output_and_fresh_in_each_export() {
    let folder = Folder::new();
    folder.write("in.txt", PATIENTS);
    let ids = |file: &str| Vec::from_iter(folder.read(file).lines().skip(1).map(|row| row[..36].to_string()));
    assert_eq!(folder.run("export in.txt -l patients --split type --to csv --ids uuid -o a").code, 0);
    assert_eq!(folder.run("export in.txt -l patients --split type --to csv --ids uuid -o b").code, 0);
    let mut of_procedures = ids("a/procedure.csv");
    of_procedures.dedup();
    assert_eq!(ids("a/patient.csv").len(), 8);
    assert_eq!([ids("a/address.csv"), of_procedures], [ids("a/patient.csv"), ids("a/patient.csv")]);
    assert!(
        ids("b/patient.csv").iter().all(|id| !ids("a/patient.csv").contains(id) && uuid::Uuid::parse_str(id).is_ok())
    );
}
