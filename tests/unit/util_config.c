/* The configuration reader, on files as people type them. */
#include "support/shell.h"

#include "util/config.h"

typedef struct settings {
    double hz, matrix[4];
    int clients, mode;
    int32_t key;
    bool debug;
    char file[DT_PATH_BYTES];
} settings;

static dt_status load(const char *path, settings *out, const dt_observer *observer)
{
    static const char *const modes[] = {"distributed", "server", NULL};
    const dt_field fields[] = {
        {"tservHz", .also = "dbservHz", .real = &out->hz, .min = 0.1, .max = 1000},
        {"maxClients", .integer = &out->clients, .min = 1, .max = 256, .required = true},
        {"netConfig", .integer = &out->mode, .choices = modes},
        {"controlShmkey", .parse = dt_config_parse_key, .context = &out->key},
        {"debug", .flag = &out->debug},
        {"matrix", .real = out->matrix, .count = 4},
        {"file", .path = out->file},
        {0},
    };
    *out = (settings){0};
    dt_config config = {
        .path = path, .heading = "TEST_CONFIG_FILE", .fields = fields, .observer = observer};
    return dt_config_read(&config, &test_error);
}

TEST(config_reads_any_case_spacing_and_line_ending)
{
    RUN("mkdir -p 'folder/my maps' && touch 'folder/my maps/hill#2.asc'");
    write_text("folder/a.cfg", "\xEF\xBB\xBF# first\r\ntest_config_file\r\n"
                               "DBSERV_HZ\t0.5f # trailing\r"
                               "  max_clients = 010\n"
                               "netconfig: Server\n"
                               "control_shmkey 050000\n"
                               "debug yes\n"
                               "matrix\n 1 -2\n 3e1 .5\n"
                               "file my maps/hill#2.asc  # the hill");
    settings got;
    CHECK_OK(load("folder/a.cfg", &got, NULL));
    CHECK(got.hz == 0.5 && got.clients == 10 && got.mode == 1 && got.key == 0x5000 && got.debug);
    CHECK(got.matrix[1] == -2 && got.matrix[2] == 30 && got.matrix[3] == 0.5);
    CHECK_TEXT(got.file, "folder/my maps/hill#2.asc");
}

TEST(config_reads_utf16_as_notepad_saves_it)
{
    const char *text = "TEST_CONFIG_FILE\r\nmaxClients 7\r\nfile \"\xE9 #1\"\r\n";
    dt_buffer bytes = {0};
    dt_put_u16(&bytes, 0xFFFE);
    for (; *text; text++)
        dt_put_u16(&bytes, (uint16_t)((uint8_t)*text << 8));
    CHECK_OK(dt_file_write("a.cfg", bytes.data, bytes.size, &test_error));
    dt_buffer_free(&bytes);
    write_text("\xC3\xA9 #1", "\n");

    settings got;
    CHECK_OK(load("a.cfg", &got, NULL));
    CHECK_EQ(got.clients, 7);
    CHECK_TEXT(got.file, "\xC3\xA9 #1");
}

static void collect(void *faults, const char *message)
{
    dt_put_format(faults, "%s\n", message);
}

TEST(config_reports_every_fault_by_line)
{
    write_text("a.cfg", "TEST_CONFIG_FILE\nnetConfg server\ntservHz 0,5\n\ndebug 1\ndebug 0\n"
                        "netConfig relay\ncontrolShmkey 0\nfile\n");
    dt_buffer faults = {0};
    settings got;
    CHECK_REFUSED(load("a.cfg", &got, &(dt_observer){.fault = collect, .context = &faults}),
                  DT_INVALID, "a.cfg has 7 faults");
    CHECK_TEXT((char *)faults.data,
               "a.cfg:2: unknown setting \"netConfg\"; did you mean \"netConfig\"?\n"
               "a.cfg:3: tservHz: \"0,5\" is not a number; write a decimal point, and no comma\n"
               "a.cfg:6: debug was set on line 5 already; keep one of them\n"
               "a.cfg:7: netConfig: \"relay\" is not one of distributed, server\n"
               "a.cfg:8: controlShmkey: \"0\" is not a key; keys run from 0x1 to 0x7fffffff\n"
               "a.cfg:9: file: it has no value\n"
               "a.cfg: maxClients is missing; add a line for it\n");
    dt_buffer_free(&faults);
    CHECK_REFUSED(load("a.cfg", &got, NULL), DT_INVALID, "a.cfg:2: unknown setting");
}

TEST(config_refuses_another_programs_file)
{
    write_text("a.cfg", "ESERV_CONFIG_FILE\nmaxClients 3\n");
    settings got;
    CHECK_REFUSED(load("a.cfg", &got, NULL), DT_INVALID, "must begin with the line TEST_CONFIG");
    CHECK_REFUSED(load("none.cfg", &got, NULL), DT_NOT_FOUND, "cannot open none.cfg");
}
