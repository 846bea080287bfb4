package cli

import (
	"archive/zip"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/servertest"
)

func serveFiles(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, r.URL.Path[1:]) }

func withoutRanges(w http.ResponseWriter, r *http.Request) {
	r.Header.Del("Range")
	serveFiles(w, r)
}

// writePoints makes points.parquet, with the flags.
func writePoints(t *testing.T, rows int, flags ...string) {
	if _, err := os.Stat("points.csv"); err != nil {
		text, random := []byte("id,kind,lon,lat\n"), rand.New(rand.NewPCG(1, 2))
		for i := range rows {
			text = fmt.Appendf(text, "%d,k%d,%.7f,%.7f\n", i, i%7, 100*random.Float64(), 80*random.Float64())
		}
		require.NoError(t, os.WriteFile("points.csv", text, 0o600))
	}
	outputOf(t, append([]string{"convert", "points.csv", "points.parquet", "--overwrite"}, flags...)...)
}

func TestEachFormatIsReadFromAServer(t *testing.T) {
	workIn(t, "a.csv", twoTowns, "a.csv.gz", gzipped(t, twoTowns), "download", twoTowns)
	watchTemporaries(t)
	names := []string{"a.csv", "a.csv.gz", "download", "a.zip"}
	for _, name := range []string{"a.parquet", "a.arrow", "a.geojson", "a.gpkg", "a.fgb"} {
		outputOf(t, "query", "-o", name, "SELECT * FROM 'a.csv'")
		names = append(names, name)
	}
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	member, err := archive.Create("inner/a.gpkg")
	require.NoError(t, err)
	_, err = member.Write([]byte(contentOf(t, "a.gpkg")))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile("a.zip", []byte(packed.String()), 0o600))
	var objects []string
	for _, name := range names {
		objects = append(objects, name, contentOf(t, name))
	}
	servertest.Start(t, servertest.Bucket(t, objects...)).UseForS3(t)
	ranged, whole := servertest.Start(t, serveFiles), servertest.Start(t, withoutRanges)
	for _, name := range names {
		for _, url := range []string{ranged.URL + "/" + name + "?sig=1", whole.URL + "/" + name, "s3://bucket/" + name} {
			assert.Equal(t, twoTownsAsShown, townsIn(t, url), url)
		}
	}
	assert.Equal(t, twoTownsAsShown, townsIn(t, ranged.URL+"/a.gpkg?sig=1#a"))
	assert.Contains(t, refusalOf(t, "info", "s3://bucket/a.gpkg#b"), `s3://bucket/a.gpkg: it has no layer "b"`)
	assert.Contains(t, refusalOf(t, "info", ranged.URL+"/b.csv"), "/b.csv: the server answers 404 Not Found")
	assert.Contains(t, refusalOf(t, "info", "s3://bucket/b.csv"), "s3://bucket/b.csv: no such file or folder")
	assert.Contains(t, refusalOf(t, "info", "s3://other/b.csv"), "NoSuchBucket")
}

func TestAServerThatCannotAnswerTheFirstRangeIsAskedForAll(t *testing.T) {
	workIn(t, "a.csv", twoTowns)
	for status, sent := range map[int]string{http.StatusRequestedRangeNotSatisfiable: "bytes */9", http.StatusPartialContent: "bytes 0-0/*"} {
		server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
			if _, isRanged := r.Header["Range"]; !isRanged {
				serveFiles(w, r)
				return
			}
			w.Header().Set("Content-Range", sent)
			w.WriteHeader(status)
		})
		assert.Equal(t, twoTownsAsShown, townsIn(t, server.URL+"/a.csv"), sent)
	}
	servertest.Start(t, servertest.Bucket(t, "empty.csv", "")).UseForS3(t)
	assert.Contains(t, refusalOf(t, "info", "s3://bucket/empty.csv"), "the file is empty")
}

func TestAWebPageIsNotTakenForTheFileThatItShows(t *testing.T) {
	server := servertest.Start(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\n\n<!DOCTYPE html>\n<p>Sign in\n") })
	for _, name := range []string{"/a.csv", "/a.parquet", "/a.zip", "/a"} {
		assert.Contains(t, refusalOf(t, "info", server.URL+name), name+": it holds HTML")
	}
}

func TestAShapefilesPartsAreFetchedBesideIt(t *testing.T) {
	workIn(t)
	archive, err := zip.OpenReader("examples/cycling/zones.zip")
	require.NoError(t, err)
	defer archive.Close()
	require.NoError(t, os.CopyFS("z", archive))
	var objects []string
	for _, part := range archive.File {
		objects = append(objects, "z/"+part.Name, contentOf(t, "z/"+part.Name))
	}
	servertest.Start(t, servertest.Bucket(t, objects...)).UseForS3(t)
	watchTemporaries(t)
	want := outputOf(t, "info", "examples/cycling/zones.zip")
	require.Contains(t, want, "EPSG:27700")
	for _, path := range []string{
		"z", "s3://bucket/z", "s3://bucket/z/zones.shp",
		servertest.Start(t, serveFiles).URL + "/z/zones.shp?sig=1", servertest.Start(t, withoutRanges).URL + "/z/zones.shp",
	} {
		assert.Equal(t, ending{0, want, ""}, invoke(t, "", "info", path), path)
	}
}

func TestASmallBoxFetchesUnderATenthOfASortedFile(t *testing.T) {
	workIn(t)
	const box = "ST_Intersects(geometry, ST_GeometryFromText('POLYGON ((20 30, 21 30, 21 31, 20 31, 20 30))'))"
	for _, way := range []string{"--geoparquet=1.1", "--encoding=native"} {
		writePoints(t, 200_000, way)
		content := contentOf(t, "points.parquet")
		web, store := servertest.Start(t, serveFiles), servertest.Start(t, servertest.Bucket(t, "points.parquet", content))
		store.UseForS3(t)
		for url, server := range map[string]*servertest.Server{web.URL + "/points.parquet": web, "s3://bucket/points.parquet": store} {
			for condition, share := range map[string]float64{box: 0.1, "lon < 3 OR id = 5": 1.05, "lon < 0.5": 0.5} {
				sql := "SELECT * FROM t WHERE " + condition
				server.Sent.Store(0)
				got := replyTo(t, sql, "-t", "t="+url)
				assert.Equal(t, replyTo(t, sql, "-t", "t=points.parquet"), got)
				assert.NotEmpty(t, got.Rows)
				fetched, requests := float64(server.Sent.Load())/float64(len(content)), len(server.TakeRequests())
				t.Logf("%s, %.20s: %.1f%% of %d bytes in %d requests", way, condition, 100*fetched, len(content), requests)
				assert.Less(t, fetched, share, "%s %s", way, condition)
				assert.Less(t, requests, 100)
			}
		}
	}
}

func TestRangesAreFetchedAtOnce(t *testing.T) {
	workIn(t)
	writePoints(t, 60_000, "--row-group-rows=10000")
	// Requests for pages wait until four are open, which one at a time would never be.
	var asked atomic.Int32
	together := make(chan struct{})
	server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
		var start, end int
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &start, &end)
		if end-start > 50_000 {
			if asked.Add(1) == 4 {
				close(together)
			}
			select {
			case <-together:
			case <-r.Context().Done():
				t.Error("a range was fetched alone")
			}
		}
		serveFiles(w, r)
	})
	assert.Equal(t, [][]any{{60_000.0}}, replyTo(t, "SELECT count(geometry) FROM '"+server.URL+"/points.parquet'", "--threads=1").Rows)
	assert.GreaterOrEqual(t, asked.Load(), int32(4))
}

// breakingWriter drops the connection after some bytes.
type breakingWriter struct {
	http.ResponseWriter
	left int
}

func (w *breakingWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	w.left -= n
	if n < len(p) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

func TestPassingFaultsAreRetried(t *testing.T) {
	workIn(t)
	writePoints(t, 3000)
	flaky := func(serve http.HandlerFunc) *servertest.Server {
		var count atomic.Int32
		return servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
			switch count.Add(1) {
			case 1, 5:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 2, 4, 7:
				serve(&breakingWriter{w, 100}, r)
			default:
				serve(w, r)
			}
		})
	}
	const sql = "SELECT count(*), sum(id), max(ST_X(geometry)) FROM t"
	want := replyTo(t, sql, "-t", "t=points.csv").Rows
	for _, name := range []string{"points.csv", "points.parquet"} {
		flaky(servertest.Bucket(t, "all/"+name, contentOf(t, name))).UseForS3(t)
		for _, url := range []string{flaky(serveFiles).URL + "/" + name, flaky(withoutRanges).URL + "/" + name, "s3://bucket/all/"} {
			assert.Equal(t, want, replyTo(t, sql, "-t", "t="+url).Rows, url)
		}
	}
}

func TestAFileThatChangesOnItsServerIsAnError(t *testing.T) {
	workIn(t)
	writePoints(t, 20_000, "--encoding=native")
	changes := map[string]func(w http.ResponseWriter, r *http.Request, content string, isNew bool){
		"tag": func(w http.ResponseWriter, r *http.Request, content string, isNew bool) {
			w.Header().Set("ETag", fmt.Sprintf(`"%t"`, isNew))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		},
		"time": func(w http.ResponseWriter, r *http.Request, content string, isNew bool) {
			http.ServeContent(w, r, "", time.Unix(map[bool]int64{false: 1000, true: 2000}[isNew], 0), strings.NewReader(content))
		},
		"size": func(w http.ResponseWriter, r *http.Request, content string, isNew bool) {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content+map[bool]string{true: "\n"}[isNew]))
		},
	}
	for name, oldRequests := range map[string][]int32{"points.csv": {1}, "points.parquet": {1, 2}} {
		content := contentOf(t, name)
		for by, serve := range changes {
			for _, old := range oldRequests {
				var count atomic.Int32
				server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) { serve(w, r, content, count.Add(1) > old) })
				server.UseForS3(t)
				for _, url := range []string{server.URL + "/" + name, "s3://bucket/" + name} {
					if by == "time" && strings.HasPrefix(url, "s3") { // where each object has a tag
						continue
					}
					for _, column := range []string{"id", "geometry"} {
						count.Store(0)
						assert.Equal(t, "rhumb: "+url+": the file has changed since it was opened\n",
							refusalOf(t, "query", "SELECT count("+column+") FROM '"+url+"'"), "by %s after %d", by, old)
					}
				}
			}
		}
	}
}

func TestNoSecretIsShown(t *testing.T) {
	workIn(t, "a.csv", twoTowns, "bad.csv", "a,b\n1,2\n1,2,3\n", "bad.parquet", "PAR1", "bad.gpkg", "?", "warns.csv", "a\n1\n2\nx\n")
	server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/moved.csv":
			http.Redirect(w, r, "/gone.csv?token=HUSH", http.StatusFound)
		case r.URL.Path == "/astray.csv":
			w.Header().Set("Location", "/%zz?token=HUSH")
			w.WriteHeader(http.StatusFound)
		case password != "HUSH" || r.URL.Query().Get("sig") != "HUSH":
			assert.Empty(t, r.Referer())
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<Error><Code>InvalidAccessKeyId</Code><Message>%s %s</Message></Error>", r.URL, r.Header)
		default:
			serveFiles(w, r)
		}
	})
	server.UseForS3(t)
	host := strings.TrimPrefix(server.URL, "http://")
	urls := []string{
		"s3://bucket/a.csv", "s3://HUSH:HUSH/HUSH@bucket/a.csv", "s3://bucket/a.csv?key=HUSH", "s3://HUSH:HUSH@bucket/*.csv",
		"ftp://me:HUSH@" + host + "/a.csv", "http://me:HUSH/HUSH@" + host + "/a.csv", "http://me:HUSH#HUSH@" + host + "/a.csv",
	}
	for _, name := range []string{"a.csv", "bad.csv", "bad.parquet", "bad.gpkg", "warns.csv", "none.csv", "moved.csv", "astray.csv"} {
		urls = append(urls, "http://me:HUSH@"+host+"/"+name+"?sig=HUSH")
	}
	for _, url := range urls {
		for _, args := range [][]string{
			{"info", url}, {"query", "EXPLAIN SELECT * FROM '" + url + "'"}, {"query", "-t", url, "-t", url, "SELECT 1"},
			{"convert", "a.csv", url}, {"query", "--batch"},
		} {
			statements := fmt.Sprintf(`{"sql": "SELECT * FROM '%s'"}
				{"sql": "SELECT * FROM t '%[1]s'"}
				{"sql": "SELECT * FROM \"%[1]s\""}`, url)
			end := invoke(t, statements, args...)
			assert.NotContains(t, end.out+end.errOut, "HUSH", args)
		}
	}
	assert.Equal(t, twoTownsAsShown, townsIn(t, "http://me:HUSH@"+host+"/a.csv?sig=HUSH"))
	assert.Contains(t, refusalOf(t, "info", "s3://bucket/a.csv"), "s3://bucket/a.csv: the server answers 403 Forbidden (InvalidAccessKeyId)")
}

func TestFoldersAndGlobsOnS3AreAsLocalOnes(t *testing.T) {
	workIn(t, "a.csv", "n\n9\n")
	outputOf(t, "convert", "a.csv", "a.parquet")
	objects := []string{
		"t/year=1/a.csv", "n\n1\n", "t/year=1/b c+d.csv", "n\n2\n", "t/year=2/a.csv.gz", gzipped(t, "n\n3\n"), "t/year=2/notes.txt", "n\n4\n",
		"t/_SUCCESS", "", "t/_tmp/a.csv", "n\n5\n", "t/year=3/000_0", contentOf(t, "a.parquet"), "t/README", "hello", "t2/a.csv", "n\n6\n",
		"odd[1].csv", "n\n7\n",
	}
	workIn(t, objects...)
	for i := range 1100 { // more than a page of a listing
		objects = append(objects, fmt.Sprintf("t/_tmp/%d", i), "x")
	}
	servertest.Start(t, servertest.Bucket(t, append(objects, "t/year=1/", "")...)).UseForS3(t)
	for _, path := range []string{"t", "t/", "t/*", "t/**/*.csv", "t/year=?/a.*", "t/year={1,3}", "t/*/*.txt", "t/_*/*.csv", "t*/a.csv", "odd[1].csv"} {
		local, remote := invoke(t, "", "query", "SELECT * FROM '"+path+"'"), invoke(t, "", "query", "SELECT * FROM 's3://bucket/"+path+"'")
		remote.errOut = strings.ReplaceAll(remote.errOut, "s3://bucket/", "")
		assert.Equal(t, local, remote, path)
		assert.Zero(t, local.status, local.errOut)
	}
}

func TestAWSSettingsAreTaken(t *testing.T) {
	bucket := servertest.Bucket(t, "a.csv", twoTowns)
	server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
		if signature := r.Header.Get("Authorization"); signature != "" && !strings.Contains(signature, "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		bucket(w, r)
	})
	signatures := func() (all []string) {
		assert.Equal(t, twoTownsAsShown, townsIn(t, "s3://bucket/a.csv"))
		for _, r := range server.TakeRequests() {
			all = append(all, r.Header.Get("Authorization"))
		}
		return all
	}
	server.UseForS3(t)
	assert.Regexp(t, "^[^,]*AKIDHUSH/\\d+/us-east-1/.*\n.*/eu-north-1/", strings.Join(signatures(), "\n"))

	t.Setenv("AWS_NO_SIGN_REQUEST", "YES")
	assert.Equal(t, []string{""}, signatures())
	for _, name := range []string{"AWS_NO_SIGN_REQUEST", "AWS_ACCESS_KEY_ID", "AWS_HUSH_ACCESS_KEY"} {
		t.Setenv(name, "")
	}
	assert.Equal(t, []string{""}, signatures())

	profile := "[profile maps]\nregion = eu-north-1\naws_access_key_id = MAPS\naws_secret_access_key = x\n"
	require.NoError(t, os.WriteFile(filepath.Clean(os.Getenv("AWS_CONFIG_FILE")), []byte(profile), 0o600))
	t.Setenv("AWS_PROFILE", "maps")
	assert.Regexp(t, `^[^\n]*MAPS/\d+/eu-north-1/[^\n]*$`, strings.Join(signatures(), "\n"))
	t.Setenv("AWS_PROFILE", "charts")
	assert.Contains(t, refusalOf(t, "info", "s3://bucket/a.csv"), "no profile charts")
}
