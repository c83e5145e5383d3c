//! Two clones that push to one bare remote.

use crate::support::repository::{Repository, STACK};

fn with_clone() -> Repository {
    let repository = Repository::installed("helm4");
    repository.write("chant.yaml", &format!("remote: origin\n{STACK}")).commit();
    repository.sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git && git clone -q ../remote.git ../clone").exits(0);
    repository
}

fn pushed(repository: &Repository) -> Vec<String> {
    repository
        .sh("git -C ../remote.git rev-list chant/lifecycle")
        .stdout
        .lines()
        .map(Into::into)
        .collect()
}

#[test]
#[ignore = "needs a cluster"]
fn a_fresh_clone_reads_and_continues_the_remotes_history() {
    let repository = with_clone();
    repository.lifecycle("snapshot dev").exits(0).shows("pushed to origin");
    repository.sh("cd ../clone && lifecycle show dev && lifecycle snapshot dev").exits(0);
    repository.lifecycle("snapshot dev").exits(0);
    assert_eq!(pushed(&repository).len(), 3);
}

#[test]
#[ignore = "needs a cluster"]
fn of_two_at_once_one_is_refused_and_neither_is_lost() {
    let repository = with_clone();
    // The other clone pushes a baseline between our fetch and our push.
    let rival = r#"rm "$0"; unset GIT_DIR; cd ../clone && "$CHANT" lifecycle diff dev --live --update-baseline >/dev/null"#;
    repository.sandbox.write_script("repo/.git/hooks/pre-push", rival);
    let refused = repository.lifecycle("snapshot dev --json");
    refused.exits(1).says("someone else pushed").says("run this command again");
    let ours = refused.json()["commit"].as_str().unwrap().to_owned();
    let theirs = pushed(&repository);
    assert!(theirs.len() == 1 && theirs[0] != ours);

    repository.lifecycle("snapshot dev").exits(0);
    let all = pushed(&repository);
    assert!(all.len() == 3 && all.contains(&ours) && all.contains(&theirs[0]));
    repository
        .sh("git -C ../remote.git ls-tree --name-only chant/lifecycle:shop/dev")
        .prints("baseline\nsnapshot\n");
}

#[test]
#[ignore = "needs a cluster"]
fn several_at_once_in_one_clone_are_all_kept() {
    let repository = Repository::installed("helm4");
    repository.sh("for depth in '' --deep --ambient '--deep --ambient'; do lifecycle snapshot dev $depth & done; wait");
    assert_eq!(repository.lifecycle("log dev --json").json().as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs a cluster"]
fn a_remote_that_is_out_of_reach_loses_no_snapshot() {
    let repository = with_clone();
    repository
        .sh("mv ../remote.git ../away && lifecycle snapshot dev")
        .exits(1)
        .says("kept on the local branch");
    repository.lifecycle("show dev").exits(0).says("origin may have newer snapshots");
    for diff in ["diff dev", "diff dev --live"] {
        repository
            .sh(&format!("cd ../clone && lifecycle {diff}"))
            .exits(1)
            .says("git fetch failed");
    }
    repository.sh("mv ../away ../remote.git && lifecycle snapshot dev").exits(0);
    assert_eq!(pushed(&repository).len(), 2);
}
