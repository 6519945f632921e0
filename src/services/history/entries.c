/* A history's entries, and how a cause names its shooter. */
#include "services/history/internal.h"

#include "util/text.h"

char *dt_cause_format(char text[DT_CAUSE_BYTES], const char *what, dt_dis_id shooter)
{
    char id[DT_DIS_TEXT_BYTES], ending[DT_DIS_TEXT_BYTES + 4] = "";
    if (dt_dis_id_key(shooter) != 0)
        snprintf(ending, sizeof ending, " by %s", dt_dis_id_format(id, shooter));
    dt_text_copy(text, DT_CAUSE_BYTES - strlen(ending), what);
    memcpy(text + strlen(text), ending, strlen(ending) + 1);
    return text;
}

static void find_shooter(dt_history_entry *entry)
{
    const char *word = strrchr(entry->cause, ' ');
    dt_dis_id id;
    char text[DT_DIS_TEXT_BYTES];
    if (word && word - entry->cause >= 3 && strncmp(word - 3, " by", 3) == 0 && strchr(word, ':') &&
        dt_dis_id_parse(word + 1, &id, NULL) == DT_OK)
        dt_text_copy(entry->shooter, sizeof entry->shooter, dt_dis_id_format(text, id));
}

dt_status dt_history_entry_get(const dt_history *history, size_t number, dt_history_entry *entry)
{
    if (number >= history->label_count)
        return DT_END;
    const dt_label_place *place = &history->labels[number];
    dt_reader in = dt_reader_over(history->bytes + place->at, history->sound_end - place->at);
    dt_label label;
    dt_label_get(&in, &label);
    *entry = (dt_history_entry){place->time_us, (int64_t)label.made_us, place->remote, label.area};
    dt_text_copy(entry->program, sizeof entry->program, label.program);
    dt_text_copy(entry->cause, sizeof entry->cause, label.cause);
    find_shooter(entry);
    return DT_OK;
}
