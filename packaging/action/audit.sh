#!/usr/bin/env bash
# The action's audit. Its exit status becomes an output, so that the SARIF is uploaded before the action fails.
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

require_boolean strict "$INPUT_STRICT"
require_boolean fail-on-gaps "$INPUT_FAIL_ON_GAPS"
require_boolean upload-sarif "$INPUT_UPLOAD_SARIF"

# A new folder, so that a report of an earlier step is never taken for this one's.
reports=$(mktemp -d "$RUNNER_TEMP/mcp-migration-audit.XXXXXX")
sarif=$reports/audit.sarif
markdown=$reports/audit.md

arguments=(check --format github --report "sarif=$sarif" --report "markdown=$markdown")
add_lines --config= "$INPUT_CONFIG"
add_lines --baseline= "$INPUT_BASELINE"
add_lines --fail-on= "$INPUT_FAIL_ON"
add_lines --exclude= "$INPUT_EXCLUDE"
if [[ $INPUT_STRICT == true ]]; then arguments+=(--strict); fi
if [[ $INPUT_FAIL_ON_GAPS == true ]]; then arguments+=(--fail-on-gaps); fi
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
fi >>"$GITHUB_STEP_SUMMARY"
