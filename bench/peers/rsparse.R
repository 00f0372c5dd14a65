# usage: rsparse.R FOLDER TASK SOLVER RANK LAMBDAS SWEEPS
# TASK is explicit (with row and column biases), plain (without) or implicit (with confidence 9).
# Prints "lambda sweeps seconds error" for each combination. The error is the training objective
# for implicit feedback, and otherwise the held-out RMSE.
suppressMessages({ library(rsparse); library(Matrix) })
lgr::get_logger("rsparse")$set_threshold("error")
options(rsparse_omp_threads = 1)
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- function(text) as.numeric(strsplit(text, ",")[[1]])
read <- function(name, what) { path <- file.path(arguments[1], name); readBin(path, what, file.size(path) / 4, size = 4) }
part <- function(name) list(i = read(paste0(name, "-rows"), "integer") + 1L, j = read(paste0(name, "-columns"), "integer") + 1L, x = read(paste0(name, "-values"), "double"))
train <- part("train"); test <- part("test")
implicit <- arguments[2] == "implicit"
centre <- mean(train$x)
for (lambda in numbers(arguments[5])) for (sweeps in numbers(arguments[6])) {
  set.seed(1)
  seconds <- system.time({
    x <- sparseMatrix(train$i, train$j, x = if (implicit) 9 else train$x - centre)
    model <- WRMF$new(rank = as.integer(arguments[4]), lambda = lambda, dynamic_lambda = FALSE, solver = arguments[3], precision = "float",
                      feedback = if (implicit) "implicit" else "explicit", with_user_item_bias = arguments[2] == "explicit")
    users <- model$fit_transform(x, n_iter = sweeps, convergence_tol = -1)
  })[["elapsed"]]
  users <- float::dbl(users); items <- float::dbl(model$components)
  scores <- users %*% items
  error <- if (!implicit) sqrt(mean((centre + scores[cbind(test$i, test$j)] - test$x)^2)) else {
    fitted <- scores[cbind(train$i, train$j)]
    sum(crossprod(users) * tcrossprod(items)) + sum(9 * (1 - fitted)^2 - fitted^2) + lambda * (sum(users^2) + sum(items^2))
  }
  rm(scores)
  cat(lambda, sweeps, seconds, format(error, digits = 10), "\n")
}
