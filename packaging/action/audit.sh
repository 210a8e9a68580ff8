#!/usr/bin/env bash
# The action's audit, after `verify` if that is asked for. Their exit statuses become outputs, so that the SARIF is
# uploaded before the action fails.
# Keep to bash 3.2, which macOS has.
set -euo pipefail

# GitHub keeps no part of a summary above 1 MiB.
summary_limit=$((1024 * 1024))

require_boolean() {
    [[ $2 == true || $2 == false ]] && return
    echo "::error::The input $1 must be true or false."
    exit 2
}

# Adds an argument for each line of $2 that is not blank, with $1 before it.
add_lines() {
    local line
    while IFS=$' \t\r' read -r line; do
        if [[ -n $line ]]; then arguments+=("$1$line"); fi
    done <<<"$2"
}

# Sets `evidence` to the value for `check --verified`, unless the run was incomplete: `check` refuses such a report.
verify_server() {
    local status=0 package
    arguments=(verify --report "json=$verify_json" --report "markdown=$verify_markdown")
    add_lines "" "$INPUT_VERIFY"
    (exec -- "$INPUT_BINARY" "${arguments[@]}") || status=$?
    # `--help` exits with 0, and verifies nothing.
    if ((status > 1)) || [[ ! -s $verify_json ]]; then
        echo "::error::The server was not verified (exit status $status). The log says why."
        status=2
    else
        if ((status == 1)); then echo "::error::The server failed its verification. The job summary says why."; fi
        IFS=$' \t\r' read -r package <<<"$INPUT_VERIFY_PACKAGE"
        evidence=${package:+$package=}$verify_json
    fi
    echo "verify-exit-code=$status" >>"$GITHUB_OUTPUT"
    if [[ -s $verify_json ]]; then echo "verify-json-file=$verify_json" >>"$GITHUB_OUTPUT"; fi
    if [[ -s $verify_markdown ]]; then echo "verify-markdown-file=$verify_markdown" >>"$GITHUB_OUTPUT"; fi
}

# Prints what fits in $1 bytes: the report, a notice or nothing.
summarise_verification() {
    local notice="The server's verification wrote no report. The log says why."
    if [[ -s $verify_markdown ]]; then
        if (($(wc -c <"$verify_markdown") < $1)); then
            cat "$verify_markdown"
            echo
            return
        fi
        notice="The server's verification is too long for this summary. The output \`verify-markdown-file\` names it."
    fi
    if ((${#notice} + 2 <= $1)); then printf '%s\n\n' "$notice"; fi
}

require_boolean strict "$INPUT_STRICT"
require_boolean fail-on-gaps "$INPUT_FAIL_ON_GAPS"
require_boolean upload-sarif "$INPUT_UPLOAD_SARIF"

# A new folder, so that a report of an earlier step is never taken for this one's.
reports=$(mktemp -d "$RUNNER_TEMP/mcp-migration-audit.XXXXXX")
sarif=$reports/audit.sarif
markdown=$reports/audit.md
summary=$reports/summary.md
verify_json=$reports/verify.json
verify_markdown=$reports/verify.md

verifies=false
evidence=
if [[ $INPUT_VERIFY == *[![:space:]]* ]]; then
    verifies=true
    verify_server
fi

arguments=(check --format github --report "sarif=$sarif" --report "markdown=$markdown")
add_lines --config= "$INPUT_CONFIG"
add_lines --baseline= "$INPUT_BASELINE"
add_lines --fail-on= "$INPUT_FAIL_ON"
add_lines --exclude= "$INPUT_EXCLUDE"
if [[ $INPUT_STRICT == true ]]; then arguments+=(--strict); fi
if [[ $INPUT_FAIL_ON_GAPS == true ]]; then arguments+=(--fail-on-gaps); fi
if [[ -n $evidence ]]; then arguments+=("--verified=$evidence"); fi
add_lines "" "$INPUT_ARGS"
arguments+=(--)
add_lines "" "$INPUT_PATHS"

status=0
(exec -- "$INPUT_BINARY" "${arguments[@]}") || status=$?
case $status in
0) ;;
1) echo "The audit has findings that fail it. The job summary lists them." ;;
*)
    echo "::error::The audit did not finish (exit status $status). The log says why."
    if [[ -n $evidence ]]; then echo "If it asks which server was verified, name the package in the input verify-package."; fi
    status=2
    ;;
esac

echo "exit-code=$status" >>"$GITHUB_OUTPUT"
if [[ -s $sarif ]]; then echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"; fi
if [[ -s $markdown ]]; then echo "markdown-file=$markdown" >>"$GITHUB_OUTPUT"; fi

if [[ ! -s $markdown ]]; then
    echo "The MCP migration audit wrote no report. The log says why."
elif (($(wc -c <"$markdown") > summary_limit)); then
    echo "The MCP migration audit's report is too long for a summary. The output \`markdown-file\` names the whole of it."
else
    cat "$markdown"
fi >"$summary"

# The verification comes first, since it is short, but gets only the room that the audit leaves.
{
    if [[ $verifies == true ]]; then summarise_verification $((summary_limit - $(wc -c <"$summary"))); fi
    cat "$summary"
} >>"$GITHUB_STEP_SUMMARY"
