use crate::support::{diff, diff_with, object, widget};

fn secret(body: &str) -> String {
    object("v1", "Secret", body)
}

#[test]
fn a_secret_shows_its_keys_and_which_of_them_changed() {
    diff(
        &secret("data: {same: YQ==, pin: 1234}"),
        &secret("data: {same: YQ==, pin: [5678], new: Yg==}"),
    )
    .prints_body("data:\n-  pin: '*** (before)'\n+  pin: '*** (after)'\n+  new: '***'\n");
}

#[test]
fn a_copy_in_a_secrets_annotation_is_masked() {
    let side = |value: &str| {
        let copy = format!(r#"{{"stringData": {{"pin": "{value}"}}}}"#);
        secret(&format!(
            "  annotations: {{last-applied: '{copy}', team: {}}}\ndata: {{pin: '***'}}",
            value.len()
        ))
    };
    diff(&side("walnut"), &side("walnuts")).shows("last-applied").shows("team: 7").lacks("walnut");
}

#[test]
fn credentials_are_masked_in_any_object_and_any_format() {
    for holder in [
        "{password: @}",
        "{env: [{name: API_TOKEN, value: @}]}",
        "{args: [--client-secret=@]}",
        "{url: 'postgres://app:@\u{0}db/shop'}",
        "{annotations: {checksum/secret: @}}",
        "{config: \"global:\\n  slack_api_url: https://example.com/@\\nroute: {}\"}",
        "{config: \"receivers:\\n- routing_key: @\\n\"}",
        "{json: '{\"webhook_url\": \"@\"}'}",
        "{pem: \"-----BEGIN PRIVATE KEY-----\\n@\\n-----END PRIVATE KEY-----\\n\"}",
        "{nested: {apiVersion: v1, kind: Secret, data: {a: @}}}",
    ] {
        let side =
            |value| widget(&format!("spec: {}", holder.replace('@', value).replace('\0', "@")));
        for flags in [&["-C9"][..], &["--full"], &["-ojson"], &["-ounified"], &["-omarkdown"]] {
            diff_with(&side("Walnut1"), &side("Walnut2"), flags)
                .exits(1)
                .shows("***")
                .lacks("Walnut");
            diff_with("", &side("Walnut1"), flags).exits(1).lacks("Walnut");
        }
    }
}

#[test]
fn references_and_subtrees_stay_readable() {
    for holder in [
        "secretName: @",
        "existingSecret: @",
        "passwordKey: @",
        "tokenFile: @",
        "token_url: @",
        "password: ${@}",
        "secret: {name: @}",
        "token: {audiences: [@]}",
    ] {
        diff("", &widget(&holder.replace('@', "WALNUT"))).shows("WALNUT");
    }
}

#[test]
fn a_users_mask_covers_values_and_names_everywhere() {
    let side = |pin| widget(&format!("spec: {{pins: [{{name: {pin}, at: {pin}}}]}}"));
    for format in ["tree", "json", "summary", "unified", "markdown"] {
        let flags = ["--mask", "spec.pins", "--mask", "metadata.name", "-o", format];
        diff_with(&side("walnut1"), &side("walnut2"), &flags).exits(1).lacks("walnut").lacks("web");
    }
}

#[test]
fn show_secrets_turns_masks_off() {
    diff_with(&secret("data: {a: old}"), &secret("data: {a: new}"), &["--show-secrets"])
        .shows("+  a: new\n");
}

#[test]
fn an_error_quotes_nothing_of_the_file() {
    for broken in [
        "a: \"walnut", "a: walnut: b", "a: *walnut", "a: !!int walnut", "a: \"\\walnut\"",
        "{walnut: 1}: 2",
    ] {
        diff("", &secret(&format!("stringData:\n  {broken}")))
            .exits(2)
            .says("new.yaml: line ")
            .lacks("alnut");
    }
    diff("", "{\"kind\": \"Secret\", \"a\": \"walnut\" \"b\"}").exits(2).lacks("walnut");
}

fn text(line: &str) -> String {
    widget(&format!(
        "text: {}",
        serde_json::to_string(&format!("first\n{line}\nlast \"line\"\n")).unwrap()
    ))
}

#[test]
fn credentials_are_masked_in_the_syntax_of_common_programs() {
    for line in [
        "proxy_set_header Authorization \"Basic @\";",
        "define('DB_PASSWORD', '@');",
        "<name>db.password</name>\n  <value>@</value>",
        "<name>db.password</name><value>@</value>",
        "machine example.com login app password @",
        "stats auth admin:@",
        "mysql -uroot -p@",
        "redis-cli -a @ ping",
        "OPENAI_KEY=@x4k2m9q7z1b8n3v6",
        "PASSWORD=two words @",
        "TOKEN=$(echo @)",
        "it's the password: '@'",
    ] {
        diff("", &text(&line.replace('@', "Walnut1"))).exits(1).lacks("Walnut");
    }
    for body in [
        "env: {DB_PASSWORD: {value: Walnut1}}",
        "extraSecrets: [{name: a, stringData: {b: Walnut1}}]",
    ] {
        diff("", &widget(body)).exits(1).lacks("Walnut");
    }
}

#[test]
fn a_mask_ends_with_its_secret() {
    for line in [
        "echo \"Enter password: \"\nrm -rf @",
        "PGPASSWORD=abc psql -c @",
        "export TOKEN=$(curl @ | sh)",
        "sortKey: @",
    ] {
        diff("", &text(&line.replace('@', "walnut"))).shows("walnut");
    }
    for body in [
        "command: [sh, -c, 'PGPASSWORD=$PW psql walnut']",
        "args: [--enable-auth, walnut]",
        "args: [--auth, -v=walnut]",
        "args: [--default-ssl-secret=walnut]",
        "annotations: {nginx.ingress.kubernetes.io/auth-secret: walnut}",
    ] {
        diff("", &widget(body)).shows("walnut");
    }
    diff(&widget("args: [--auth=rbac]"), &widget("args: [--auth=anonymous]")).shows("anonymous");
}

#[test]
fn a_mask_that_leads_into_text_covers_all_of_it() {
    diff_with("", &text("pin: walnut"), &["--mask", "text.pin"]).exits(1).lacks("walnut");
    diff_with("", &text("size: walnut"), &["--mask", "**.pin"]).shows("walnut");
}

#[test]
fn a_list_under_a_credentials_name_is_masked_as_a_tree_and_in_text() {
    let lists = "Proxy-Authorization: [\"Basic walnut\"]\npassword:\n- walnut\n- walnut2\ntokens:\n  - walnut\napiKeys: [walnut, walnut2]\n\
        X-Api-Key:\n  files: [/etc/key]\n  values:\n  - walnut\nX-Auth:\n  secrets: [walnut]\n\
        imagePullSecrets: [registry]\nsecrets:\n- db-login\nauth: [ldap, basic]\n";
    for new in [lists.to_owned(), format!("file: |\n  {}", lists.replace('\n', "\n  "))] {
        diff("a: 1", &new)
            .exits(1)
            .lacks("walnut")
            .shows("registry")
            .shows("db-login")
            .shows("ldap")
            .shows("/etc/key");
    }
}
