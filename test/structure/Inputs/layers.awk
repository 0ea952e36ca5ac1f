# Prints each include that breaks the order in `layers`. Files are named ./LAYER/NAME.
function folder_of(path) {
  sub(/^\.\//, "", path)
  sub(/\/[^\/]*$/, "", path)
  return path
}

function complain(text) {
  print text
  failed = 1
}

BEGIN {
  for (count = split(layers, names); count; count--)
    rank[names[count]] = count
}

FNR == 1 {
  own = folder_of(FILENAME)
  if (!(own in rank))
    complain(FILENAME ": " own " is no layer")
}

own in rank && $1 == "#include" {
  other = folder_of(substr($2, 2, length($2) - 2))
  if (other in rank ? rank[other] > rank[own] : $2 ~ /^"/ && other != "vptrsan")
    complain(FILENAME ":" FNR ": " own " may not include " $2)
}

END { exit failed }
