/** The completion scripts. Each asks `aat completion --words`, so none goes stale when aat is upgraded. */

/** In the answer, each line is a candidate, a tab and its meaning. No line at all leaves the shell to offer files. */
export const SCRIPTS = {
  bash: `# Load with: source <(aat completion bash)
_aat() {
  local line words
  line=\${COMP_LINE:0:COMP_POINT}
  read -ra words <<< "$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  COMPREPLY=()
  while IFS=$'\\t' read -r line _; do
    # Bash replaces only what follows an equals sign.
    [[ $COMP_WORDBREAKS == *=* ]] && line=\${line#*=}
    COMPREPLY+=("$(printf %q "$line")")
  done < <(aat completion --words -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _aat aat
`,
  zsh: `#compdef aat
# Load with: source <(aat completion zsh)
_aat() {
  local -a found
  found=(\${(f)"$(aat completion --words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    found=("\${(@)found//:/\\\\:}")
    found=("\${(@)found/$'\\t'/:}")
    _describe aat found
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _aat ]]; then _aat "$@"; else compdef _aat aat; fi
`,
  fish: `# Load with: aat completion fish | source
function __aat_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found (aat completion --words -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c aat -f -a '(__aat_complete)'
`,
  powershell: `# Load with: aat completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName aat -ScriptBlock {
  param($current, $command, $cursor)
  $words = @($command.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.StartOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  # Older versions drop an empty argument, so a space stands for it.
  if (-not $current) { $words += ' ' }
  aat completion --words '--' @words 2>$null | ForEach-Object {
    $word, $meaning = $_ -split [char]9, 2
    if (-not $meaning) { $meaning = $word }
    $text = if ($word -match '[^\\w./=-]') { "'" + ($word -replace "'", "''") + "'" } else { $word }
    [System.Management.Automation.CompletionResult]::new($text, $word, 'ParameterValue', $meaning)
  }
}
`,
};
