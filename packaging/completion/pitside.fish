function __pitside_offers
    command pitside complete (commandline --current-process --cut-at-cursor) 2>/dev/null
end
complete --command pitside --condition '__pitside_offers | string length --quiet' --no-files --arguments '(__pitside_offers)'
