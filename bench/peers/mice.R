# usage: mice.R DRAWS OUTPUT FILE...
# Draws each table with the defaults. Unless OUTPUT is -, the first columns of its draws go to a file of its name in
# that folder. Prints the seconds in all, without reading and writing.
suppressMessages(library(mice))
arguments <- commandArgs(trailingOnly = TRUE)
seconds <- 0
for (path in arguments[-(1:2)]) {
  table <- read.csv(path, row.names = 1, na.strings = "", stringsAsFactors = TRUE)
  seconds <- seconds + system.time(
    drawn <- suppressWarnings(mice(table, m = as.integer(arguments[1]), seed = sum(utf8ToInt(basename(path)) * seq_len(nchar(basename(path)))^3), printFlag = FALSE)),
    gcFirst = FALSE
  )[["elapsed"]]
  if (arguments[2] == "-") next
  long <- complete(drawn, "long")[c(".imp", head(names(table), 8))]
  write.csv(long, file.path(arguments[2], basename(path)), row.names = FALSE, quote = FALSE)
}
cat(seconds, "\n")
