package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// s3Client is AWS's SDK, set up on first use.
type s3Client struct {
	mutex     sync.Mutex
	client    *s3.Client
	transport *http.Transport
	// unsigned says why requests are not signed, if they are not.
	unsigned string
	// regions has those of the buckets that are not where the settings say.
	regions sync.Map
}

func (c *s3Client) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.transport != nil {
		c.transport.CloseIdleConnections()
	}
}

func (c *s3Client) start(ctx context.Context) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.client != nil {
		return nil
	}
	base := awshttp.NewBuildableClient()
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(base), config.WithLogger(logging.Nop{}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return fmt.Errorf("AWS's settings have no profile %s", missing.Profile)
	}
	if err != nil { // whose message may quote a line of the credentials
		return errors.New("AWS's settings cannot be read; check the AWS_ variables, ~/.aws/config and ~/.aws/credentials")
	}
	if c.unsigned = whyUnsigned(ctx, settings); c.unsigned != "" {
		settings.Credentials = aws.AnonymousCredentials{}
	}
	if withCertificates, ok := settings.HTTPClient.(*awshttp.BuildableClient); ok {
		base = withCertificates
	}
	c.transport = base.GetTransport()
	c.transport.MaxIdleConnsPerHost, c.transport.DisableCompression = 2*mostRequests, true
	c.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UsePathStyle = o.BaseEndpoint != nil // other stores seldom have a host name for each bucket
		o.Retryer, o.ResponseChecksumValidation = aws.NopRetryer{}, aws.ResponseChecksumValidationWhenRequired
		o.HTTPClient = &http.Client{
			Transport: c.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	})
	return nil
}

func whyUnsigned(ctx context.Context, settings aws.Config) string {
	// These are GDAL's name for the setting, and that of Arrow's object_store.
	for _, name := range []string{"AWS_NO_SIGN_REQUEST", "AWS_SKIP_SIGNATURE"} {
		if slices.Contains([]string{"1", "yes", "true", "on"}, strings.ToLower(os.Getenv(name))) {
			return name + " is set"
		}
	}
	// The cause is left out, since it may quote what a credential process printed.
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return "AWS's settings give no credentials"
	}
	return ""
}

// call makes a request to a bucket, and again if the answer is that the bucket is in another region.
func (c *s3Client) call(ctx context.Context, bucket string, request func(inRegion func(*s3.Options)) error) error {
	if err := c.start(ctx); err != nil {
		return err
	}
	var used string
	inRegion := func(o *s3.Options) {
		if region, ok := c.regions.Load(bucket); ok {
			o.Region = region.(string)
		}
		used = o.Region
	}
	err := request(inRegion)
	if answer := answerIn(err); answer != nil && !slices.Contains([]string{"", used}, answer.Header.Get("X-Amz-Bucket-Region")) {
		c.regions.Store(bucket, answer.Header.Get("X-Amz-Bucket-Region"))
		err = request(inRegion)
	}
	return c.explain(err)
}

// answerIn returns the refusal that an error stands for, or nil.
func answerIn(err error) *smithyhttp.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.HTTPStatusCode() >= http.StatusMultipleChoices {
		return failure.Response
	}
	return nil
}

func (c *s3Client) explain(err error) error {
	answer := answerIn(err)
	_, isOnTheWay := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case err == nil:
		return nil
	case answer == nil && isOnTheWay:
		return connectionError(err)
	case answer == nil && strings.Contains(err.Error(), "credentials"):
		return errors.New("AWS's credentials have expired, and cannot be renewed")
	case answer == nil:
		return withoutSecrets(err)
	}
	detail := ""
	if reason, ok := errors.AsType[smithy.APIError](err); ok && reason.ErrorCode() != strings.ReplaceAll(http.StatusText(answer.StatusCode), " ", "") {
		detail = fmt.Sprintf(" (%.40s)", reason.ErrorCode())
	}
	if answer.StatusCode == http.StatusForbidden && c.unsigned != "" {
		detail += "; the request was anonymous, since " + c.unsigned
	}
	return refusal(answer.Response, detail)
}

type s3Object struct {
	client      *s3Client
	bucket, key string
}

// object takes a URL's path for the key as it stands, as AWS's tools do.
func (c *s3Client) object(url string) (s3Object, error) {
	_, rest, _ := strings.Cut(url, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	switch {
	case secrets.Path(url) != url:
		return s3Object{}, errors.New("an s3:// URL takes no keys or settings; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
	case bucket == "" || strings.ContainsAny(bucket, "*?[{:"):
		return s3Object{}, errors.New("it names no bucket; write s3://BUCKET/KEY, and give any other server in AWS_ENDPOINT_URL")
	}
	return s3Object{c, bucket, key}, nil
}

func (o s3Object) name() string { return "s3://" + o.bucket + "/" + o.key }

func (o s3Object) withExtension(extension string) object {
	o.key = strings.TrimSuffix(o.key, path.Ext(o.key)) + extension
	return o
}

func (o s3Object) get(ctx context.Context, ranges string) (got *response, err error) {
	err = o.client.call(ctx, o.bucket, func(inRegion func(*s3.Options)) error {
		input := &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key}
		if ranges != "" {
			input.Range = &ranges
		}
		answer, err := o.client.client.GetObject(ctx, input, inRegion)
		if err == nil {
			got = &response{answer.Body, aws.ToString(answer.ContentRange), versionOf(aws.ToString(answer.ETag))}
		}
		return err
	})
	return got, err
}

func (s *session) List(ctx context.Context, prefix string) (files []storage.File, err error) {
	folder, err := s.s3.object(prefix)
	if err != nil {
		return nil, err
	}
	for token := (*string)(nil); ; {
		page, err := folder.list(ctx, token)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Contents {
			place := s3Object{folder.client, folder.bucket, aws.ToString(entry.Key)}
			files = append(files, &file{session: s, place: place, size: aws.ToInt64(entry.Size), version: versionOf(aws.ToString(entry.ETag))})
		}
		if !aws.ToBool(page.IsTruncated) {
			return files, nil
		}
		if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(token) {
			return nil, errors.New("the server's listing breaks off")
		}
		token = page.NextContinuationToken
	}
}

// list returns a page of the objects whose keys begin with this one's.
func (o s3Object) list(ctx context.Context, token *string) (page *s3.ListObjectsV2Output, err error) {
	err = retry(ctx, func() error {
		w := newWatch(ctx)
		defer w.end()
		return w.explain(o.client.call(w.ctx, o.bucket, func(inRegion func(*s3.Options)) (err error) {
			page, err = o.client.client.ListObjectsV2(w.ctx, &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &o.key, ContinuationToken: token}, inRegion)
			return err
		}))
	})
	return page, err
}
