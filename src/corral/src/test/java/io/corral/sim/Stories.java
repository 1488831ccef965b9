package io.corral.sim;

import static io.corral.sim.World.millis;

import java.util.List;
import java.util.stream.Stream;

/** Plays the scripted races. They go by name, since {@link Mutant} has its own copy of each. */
public final class Stories {
  /** One of them. */
  interface Told {
    String name();

    Stage stage();

    void tell(Stage stage);
  }

  private static final List<Told> ALL =
      Stream.<Told>concat(Stream.of(Story.values()), Stream.of(DefaultsStory.values())).toList();

  private Stories() {}

  static List<String> names() {
    return ALL.stream().map(Told::name).toList();
  }

  /** Plays the story of this name, and returns the promise that was broken, or null. */
  public static String failureOf(String name) {
    Told story = ALL.get(names().indexOf(name));
    try {
      Stage stage = story.stage();
      story.tell(stage);
      for (int step = 0; step < 600; step++) {
        stage.cluster.running().forEach(stage.checker::readAll);
        stage.run(millis(10));
      }
      return null;
    } catch (AssertionError broken) {
      return broken.getMessage();
    }
  }
}
