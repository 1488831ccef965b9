package io.corral.impl.codec;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.corral.impl.codec.ValueSurvey.Goal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the values that one mapper has read into templates, whose copies replace more reading. */
final class Templates {

  private static final int MOST_COMMON_COPIERS = 64;
  private static final int MOST_OBJECTS_OF_A_COMMON_COPIER = 64;

  /** Most values of a type have one of a few shapes, so they need no copier of their own. */
  private final Map<Copier, Copier> common = new ConcurrentHashMap<>();

  private final ClassPlans plans;

  Templates(ObjectMapper mapper, ClassModel model) {
    this.plans = new ClassPlans(model, new ReaderPlanner(mapper, model));
  }

  /**
   * What copies a value that nobody changes from now on, on any thread. It is null unless the
   * copies are sure to be what reading it again would give.
   */
  @Nullable Copier copierOf(Object decoded) {
    try {
      ValueSurvey survey = new ValueSurvey(plans, Goal.TEMPLATE);
      Copier copier = survey.copierOf(decoded);
      if (copier == null
          || (survey.needsTrial()
              && !Comparison.isExact(plans.model(), decoded, copier.apply(decoded)))) {
        return null;
      }
      Copier known = common.get(copier);
      if (known == null
          && survey.copiedObjects() <= MOST_OBJECTS_OF_A_COMMON_COPIER
          && common.size() < MOST_COMMON_COPIERS) {
        common.putIfAbsent(copier, copier);
      }
      return known != null ? known : copier;
    } catch (RuntimeException trialFailed) {
      return null;
    }
  }

  /** About how much of the heap one of these templates takes. */
  long footprintOf(Object template, Copier copier) {
    return Footprint.ofData(template, plans.model())
        + (common.containsKey(copier) ? 0 : Footprint.of(copier));
  }
}
