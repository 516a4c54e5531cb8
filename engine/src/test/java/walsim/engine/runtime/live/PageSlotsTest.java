package walsim.engine.runtime.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageSlotsTest {
  private static final int PAGE_COUNT = 300;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 127, 128, 129, PAGE_COUNT})
  void removalFreesExactlyTheSlotsOfLaterPages(int firstRemoved) {
    var slots = new PageSlots();
    IntStream.range(0, PAGE_COUNT).forEach(page -> slots.setSlot(page, page));
    var freedSlots = new ArrayList<Integer>();

    slots.removeFrom(firstRemoved, freedSlots::add);

    assertThat(freedSlots).isEqualTo(IntStream.range(firstRemoved, PAGE_COUNT).boxed().toList());
    for (int page = 0; page <= PAGE_COUNT; page++) {
      assertThat(slots.getSlot(page)).isEqualTo(page < firstRemoved ? page : PageSlots.NONE);
    }
  }
}
