# Runs irace for a Python parent, which makes the runs. Each line of input asks for one study.
suppressMessages(library(irace))
input <- file("stdin", "r")
say <- function(...) { cat(paste0("@", c(...), "\n"), sep = ""); flush(stdout()) }
values <- function(configuration, names) paste(unlist(lapply(names, function(n) configuration[[n]])), collapse = " ")

say(as.character(packageVersion("irace")))
while (length(line <- readLines(input, 1))) {
  job <- strsplit(line, "\t")[[1]]
  parameters <- readParameters(text = gsub(";", "\n", job[1]), digits = 8)
  default <- readConfigurationsFile(text = gsub(";", "\n", job[2]), parameters = parameters)
  run_all <- function(experiments, exec_target_runner, scenario, target_runner) {
    lines <- vapply(experiments, function(e) paste(e$instance, e$seed, values(e$configuration, parameters$names)), "")
    say(paste("run", paste(lines, collapse = ";")))
    lapply(as.numeric(strsplit(readLines(input, 1), " ")[[1]]), function(cost) list(cost = cost))
  }
  # irace refuses a budget that is small for its space; fewer iterations make it fit.
  for (iterations in c(0, 6:1)) {
    scenario <- list(
      parameters = parameters, initConfigurations = default, instances = strsplit(job[3], " ")[[1]],
      maxExperiments = as.integer(job[4]), seed = as.integer(job[5]), nbIterations = iterations, testType = "t-test",
      targetRunner = function(experiment, scenario) NULL, targetRunnerParallel = run_all, logFile = "", quiet = TRUE
    )
    elites <- tryCatch(irace(scenario), error = function(e) if (!grepl("budget", conditionMessage(e))) stop(e))
    if (!is.null(elites)) break
  }
  say(paste("best", values(elites[1, ], parameters$names)))
}
