module example {
  requires io.pollux.web;
}
