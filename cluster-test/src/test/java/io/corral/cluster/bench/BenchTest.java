package io.corral.cluster.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--rounds 0 | --rounds is \"0\"",
        "--rounds | --rounds needs a value",
        "--only corral,guava | unknown contender \"guava\"; choose from corral,",
        "reddis | unknown argument \"reddis\"",
        "--trace no-such-file | no-such-file does not exist",
        "--json --profile | --profile adds to the table",
        "invalidate --only jetcache | --only names no contender",
        "hit --profile | --profile leaves out the local hits",
        "correctness --json | correctness takes only --only",
        "correctness --rounds 2 | correctness takes only --only",
        "correctness --only floor | correctness leaves out floor",
        "soak --minutes 0 | --minutes is \"0\"",
        "heap --minutes 2 | heap has no option --minutes",
        "overload --only reeders | unknown load \"reeders\"; choose from fill-tiers,",
        "heap hit | unknown argument \"hit\"",
        "invalidations --trace | --trace needs a value",
        "expiry --rate 99 | --rate is \"99\""
      })
  void badArgumentIsNamed(String arguments, String message) {
    assertThatThrownBy(() -> new Bench(List.of(arguments.split(" ", -1))))
        .hasMessageContaining(message);
  }
}
