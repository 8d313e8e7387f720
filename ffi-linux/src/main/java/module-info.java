import org.jspecify.annotations.NullMarked;

/**
 * Linux system calls and struct layouts, with no policy. It is the only Pollux module that makes
 * restricted calls, and is not for direct use.
 */
@SuppressWarnings("module") // io.pollux.core is compiled after this module
@NullMarked
module io.pollux.linux {
  requires static org.jspecify;

  exports io.pollux.linux to
      io.pollux.core;
  exports io.pollux.linux.openssl to
      io.pollux.core;
}
