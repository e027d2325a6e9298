- id: pegasus-validate
  name: pegasus validate
  description: Finds load errors and design faults in Pegasus worlds.
  language: python
  entry: pegasus validate
  # An edit to an included file or a table can break any world, so whole folders are read.
  args: [.]
  pass_filenames: false
  # pre-commit shows a hook no deleted files, so it would otherwise skip a commit that only removes a table.
  always_run: true
