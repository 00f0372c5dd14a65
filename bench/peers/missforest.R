# usage: missforest.R FILE...
# Fills each table with the defaults, on one thread. Prints the seconds in all, without the reading.
suppressMessages(library(missForest))
tables <- lapply(commandArgs(trailingOnly = TRUE), read.csv, row.names = 1, na.strings = "", stringsAsFactors = TRUE)
set.seed(1)
cat(system.time(for (table in tables) suppressWarnings(missForest(table, num.threads = 1)))[["elapsed"]], "\n")
