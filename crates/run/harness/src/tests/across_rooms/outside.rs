//! The date, JSON and HTTP.

use super::*;

#[test]
fn the_date_can_be_set_and_os_follows_it_in_utc() {
    let script = "each_tick('date', function() world.Round.answer = `{os.date('%Y-%m-%d %H:%M')} {os.time()} {os.date('*t').yday}` end)";
    passes(
        &[("server/it.luau", script), ("shared/it.luau", "on.Inner(function() return time.utc_ms end)")],
        "assert(os.date('%Y-%m-%d %H') == '2030-01-01 12')
        t.set_time(1709251199000)
        assert(time.utc_ms == 1709251199000)
        t.step(1)
        assert(world.Round.answer == '2024-02-29 23:59 1709251199 60', world.Round.answer)
        t.step(60)
        assert(world.Round.answer == '2024-03-01 00:00 1709251200 61', world.Round.answer)
        assert(os.time({ year = 2024, month = 3, day = 1, hour = 0 }) == 1709251200)
        emit.Inner()
        t.step(1)
        reported('time.utc_ms is for server/ and hub/')",
    );
}

#[test]
fn json_is_written_with_sorted_keys_and_read_back() {
    passes(
        &[],
        r#"local text = json.encode({ z = { 1, 2.5, 'é"\n' }, a = {}, m = { [5] = true }, v = vec2(1, -2) })
        assert(text == [[{"a":[],"m":{"5":true},"v":[1,-2],"z":[1,2.5,"é\"\n"]}]], text)
        assert(json.decode(text).z[3] == 'é"\n' and json.decode('\u{feff}{"a":null}').a == nil)
        local value, why = json.decode('{"a":')
        assert(value == nil and why:find('not JSON'))
        assert(select(2, json.decode(string.rep('[', 10000))))
        local cycle = {}
        cycle.again = cycle
        fails('contain itself', function() json.encode(cycle) end)
        fails('cannot hold the number', function() json.encode(0 / 0) end)
        fails('cannot hold an Entity', function() json.encode({ world.spawn('thing') }) end)
        fails('a key must be', function() json.encode({ [1.5] = 1 }) end)"#,
    );
}

#[test]
fn a_request_leaves_only_from_a_call_that_succeeds_and_the_test_answers_it() {
    let script = "on.Inner(function(event)
        http.request({ url = 'https://api.example.com/score', name = 'score', entity = event.who, json = { text = event.text },
            query = { page = 2 }, headers = { Authorization = { secret = 'KEY', prefix = 'Bearer ' } } })
        assert(event.text ~= 'undo', 'undone')
    end)
    on.HttpAnswered(function(event)
        event.entity.Bag.label = if event.ok then `{event.name} {json.decode(event.body).rank} {event.headers.etag}` else event.error
    end)";
    passes(
        &[("server/it.luau", script)],
        r#"local ann = t.join('Ann')
        for _, text in { 'a', 'undo', 'b' } do emit.Inner({ text = text, who = ann.player }) end
        t.step(1)
        reported('undone')
        local first, second, third = table.unpack(t.requests())
        assert(not third and #t.requests() == 0 and second.body == '{"text":"b"}')
        assert(first.method == 'POST' and first.query.page == '2' and first.headers.Authorization == 'Bearer [secret KEY]')
        first.respond(200, { rank = 3 }, { ETag = 'x' })
        t.step(1)
        assert(ann.player.Bag.label == 'score 3 x', ann.player.Bag.label)
        second.fail('no route')
        t.step(1)
        assert(ann.player.Bag.label == 'no route')
        fails('answered already', function() first.respond(200) end)
        fails('add it to `hosts`', function() http.request({ url = 'https://other.example.com/' }) end)
        fails('there is no secret `HOME`', function() http.request({ url = { secret = 'HOME' } }) end)"#,
    );
}
