#compdef pitside
local -a offers=(${(f)"$(command ${~words[1]} complete "${words[1,CURRENT]}" 2>/dev/null)"})
offers=(${offers/$'\t'/:})
_describe pitside offers || _files
