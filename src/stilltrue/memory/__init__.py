"""The use cases, in a module and a class for each job. A command or a hook loads only the jobs that it needs."""
