#include "generator.h"

#include "answer.h"

/* ---- The outgoing message ---- */

/* Its Start of Frame is written last, since a later datagram may change the mode. */
static void send_message(generator *g)
{
    dt_buffer head = dt_buffer_over(g->message, CIGI_HEADER_BYTES);
    cigi_put_start_of_frame(&head, &g->frame);
    g->send(g->context, g->message, CIGI_HEADER_BYTES + g->answer_bytes);
    g->answer_bytes = 0;
}

static void answer(generator *g, const cigi_request *request)
{
    if (CIGI_HEADER_BYTES + g->answer_bytes + CIGI_LARGEST_ANSWER > MAX_MESSAGE_BYTES)
        send_message(g);
    cigi_answer found = answer_request(g->scene, request);
    dt_buffer out =
        dt_buffer_over(g->message + CIGI_HEADER_BYTES + g->answer_bytes, CIGI_LARGEST_ANSWER);
    cigi_put_answer(&out, &g->frame, request, &found);
    g->answer_bytes += out.size;
    g->has_news = true;
    g->tallies[found.valid ? TALLY_ANSWERS : TALLY_INVALID_ANSWERS]++;
}

/* ---- Requests that stand ---- */

/* Heights are numbered apart from sight lines, of which segments and vectors share the numbers. */
static bool is_same(const cigi_request *a, const cigi_request *b)
{
    return a->id == b->id && (a->kind == CIGI_HEIGHT_REQUEST) == (b->kind == CIGI_HEIGHT_REQUEST);
}

static void take_request(generator *g, const cigi_request *request)
{
    answer(g, request);
    for (size_t i = 0; i < g->standing_count; i++)
        if (is_same(&g->standing[i].request, request))
            g->standing[i] = g->standing[--g->standing_count];
    if (request->period > 0 && g->standing_count == MAX_STANDING_REQUESTS)
        g->tallies[TALLY_NOT_KEPT]++;
    else if (request->period > 0)
        g->standing[g->standing_count++] =
            (standing_request){*request, g->frame.number + request->period};
}

static void answer_standing_requests(generator *g)
{
    for (size_t i = g->standing_count; i-- > 0;) {
        standing_request *standing = &g->standing[i];
        if (!scene_has(g->scene, &standing->request.from) ||
            !scene_has(g->scene, &standing->request.to)) {
            *standing = g->standing[--g->standing_count];
        } else if (standing->due_frame == g->frame.number) {
            answer(g, &standing->request);
            standing->due_frame += standing->request.period;
        }
    }
}

/* ---- Frames ---- */

static void take_control(generator *g, const cigi_message *message)
{
    if (message->little_endian != g->frame.little_endian && g->answer_bytes > 0)
        send_message(g);
    if (message->mode == CIGI_STANDBY && g->frame.mode != CIGI_STANDBY) {
        scene_clear(g->scene);
        g->standing_count = 0;
    }
    g->has_news |= message->mode != g->frame.mode;
    g->frame.little_endian = message->little_endian;
    g->frame.mode = message->mode;
    g->frame.host_number = message->frame;
}

static void take_packet(generator *g, const cigi_packet *packet)
{
    bool is_request = packet->id >= CIGI_HEIGHT_REQUEST && packet->id <= CIGI_VECTOR_REQUEST;
    if (g->frame.mode == CIGI_STANDBY)
        g->tallies[TALLY_IN_STANDBY] += is_request;
    else if (is_request)
        take_request(g, &packet->request);
    else if (packet->id == CIGI_ENTITY_CONTROL)
        scene_put(g->scene, &packet->entity);
    else
        g->tallies[TALLY_OTHER_PACKETS]++;
}

dt_status generator_hear(generator *g, const uint8_t *bytes, size_t size, int64_t now_ns,
                         dt_error *error)
{
    g->frame.time_ns = now_ns;
    cigi_message message;
    DT_TRY(cigi_message_open(bytes, size, &message, error));
    take_control(g, &message);
    cigi_packet packet;
    dt_status status;
    while ((status = cigi_message_next(&message, &packet, error)) == DT_OK)
        take_packet(g, &packet);
    return status == DT_END ? DT_OK : status;
}

void generator_send_frame(generator *g, int64_t now_ns)
{
    g->frame.time_ns = now_ns;
    answer_standing_requests(g);
    send_message(g);
    g->frame.number++;
    g->has_news = false;
}
